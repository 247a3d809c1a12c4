#pragma once

#include <string>
#include <vector>

#include "mapping/field_values.hpp"
#include "mapping/overlay.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A record in a kept file, and what the shop's settings make of it.
struct SourceRecord {
  std::int64_t line = 0;
  std::string part{};  ///< The file, page or sheet.
  std::string supplemented_by{};
  std::vector<std::pair<std::string, std::string>> record{};  ///< As the shop sent it.
  std::vector<FieldValues::Trace> fields{};
  Mapped::Status status = Mapped::Status::usable;
  Offer offer{};
  std::vector<std::pair<Code, std::string>> faults{};
  std::string filter{};  ///< The condition that turned it away, and where that stands.

  std::string place() const { return line_in_words(line, part); }
};

/// The first few records that have one of these ids or, if `gtin` is not 0, that GTIN. A broken file has
/// those before the fault.
std::vector<SourceRecord> find_in_file(Store& store, const ShopSettings& shop, const File& file,
                                       const std::string& charset, const std::vector<std::string>& ids,
                                       std::int64_t gtin, const Overlays& overlays = {});

}  // namespace pricefeed
