#pragma once

#include <optional>
#include <string>
#include <vector>

#include "feed/read/layout.hpp"
#include "import/stages/import.hpp"
#include "model/offer.hpp"
#include "model/report.hpp"
#include "operate/onboard/field_proposals.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// What a feed is, and what an import would make of it.
struct Check {
  Report report;

  /// The rest is there as far as the file could be read.
  std::optional<Layout> layout{};
  std::string encoding{};
  std::vector<std::string> parts{};         ///< The names of its files, pages or sheets.
  std::vector<std::string> other_sheets{};  ///< Those that are not read.
  std::int64_t size = 0;
  std::string preset{};
  std::int64_t surveyed = 0;  ///< The first records, on which `fields` rest.
  std::vector<SourceField> fields{};
  std::vector<Offer> first_offers{};
  std::vector<Offer> earlier_offers{};  ///< Those of them that other settings give too, as those give them.

  /// For a feed without ids: fields that are filled and differ in every record, the best first.
  std::vector<std::string> id_candidates{};
  std::vector<FieldProposal> proposals{};
  /// The sources of each field, the best first.
  std::map<std::string, std::vector<std::string>> sources{};
};

/// A shop's, or with an empty id those of one that is yet to be added.
ShopSettings settings_to_check_with(const Settings& settings, const std::string& shop);

/// The shop's own source, a file that someone has sent in its place, or a kept feed.
using FeedToCheck = std::variant<from::Source, File, Download>;

/// Reads a feed as the shop's, and changes nothing. The report is that of a dry run against `store`.
/// `earlier` are the settings for `earlier_offers`.
Check check_feed(Store& store, const ShopSettings& shop, ImportOptions options, FeedToCheck feed = {},
                 const ShopSettings* earlier = nullptr);

/// The shop's newest file, unless that is broken and there is an accepted one.
std::optional<Download> newest_kept_feed(Store& store, const std::string& shop);
/// The fields of that file, without a report.
Check survey_kept_file(Store& store, const ShopSettings& shop);

/// These put a check into words. `record_of` and `format_of` need one that has a layout.
std::string record_of(const Layout& layout);
std::string format_of(const Check& check);
std::string verdict_of(const Report& report, bool as_shop);

}  // namespace pricefeed
