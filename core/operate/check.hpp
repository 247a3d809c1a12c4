#pragma once

#include <optional>
#include <string>
#include <vector>

#include "import/options.hpp"
#include "model/offer.hpp"
#include "model/report.hpp"
#include "read/layout.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

struct SourceField {
  std::string name;
  std::int64_t filled = 0;  ///< Of the records surveyed.
  bool is_unique = true;
  std::string sample{};
  std::vector<std::string> mapped_to{};
};

/// What a feed is, and what an import would make of it.
struct Check {
  Report report;

  /// The rest is there as far as the file could be read.
  std::optional<Layout> layout{};
  std::string encoding{};
  std::int64_t size = 0;
  std::string preset{};
  std::int64_t surveyed = 0;  ///< The first records, on which `fields` rest.
  std::vector<SourceField> fields{};
  std::vector<Offer> first_offers{};

  /// For a feed without ids: fields that are filled and differ in every record, the best first.
  std::vector<std::string> id_candidates{};
};

/// Reads the shop's feed, and changes nothing. The report is that of a dry run against `store`.
Check check_feed(Store& store, const ShopSettings& shop, ImportOptions options);

}  // namespace pricefeed
