#pragma once

#include <string>
#include <vector>

#include "feed/mapping/field_values.hpp"
#include "feed/mapping/overlay.hpp"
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

/// A shop's kept file, and all that reading it takes. A broken file has the records before its fault.
struct KeptFeed {
  Store& store;
  const ShopSettings& shop;
  const File& file;
  const std::string& charset;
  const Overlays& overlays;
};

/// What tells the wanted records from the others.
struct WantedRecords {
  std::vector<std::string> ids;
  std::int64_t gtin = 0;        ///< Unless it is 0.
  std::string title{};          ///< Of a record without an id, unless it is empty.
  std::size_t most = SIZE_MAX;  ///< The file is known to have no more of them.
};

/// The first few of those records.
std::vector<SourceRecord> find_in_file(const KeptFeed& kept, const WantedRecords& wanted);

/// Visits the records that are no live offer, or that have words or codes which that offer lacks. A record
/// may come twice.
void for_each_unstored(const KeptFeed& kept,
                       const std::function<void(const Mapped&, const FieldValues&)>& visit);

/// A record's title, also when the record gives no offer.
std::string title_in(const Mapped& mapped, const FieldValues& fields);

}  // namespace pricefeed
