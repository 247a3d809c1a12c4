#include "inspect/source_records.hpp"

#include <algorithm>
#include <system_error>

#include <fmt/core.h>

#include "import/opened_feed.hpp"
#include "model/gtin.hpp"

namespace pricefeed {
namespace {

constexpr std::size_t most_source_records = 20;

/// A skipped record has no offer to take the GTIN from, so it is taken from the field.
bool has_gtin(const FieldValues& fields, std::int64_t number) {
  return std::ranges::any_of(fields.all(Field::gtin), [&](std::string_view text) {
    const auto gtin = Gtin::parse(text);
    return gtin && gtin->number() == number;
  });
}

SourceRecord source_record_of(Reader& reader, const FieldValues& fields, const Record& record,
                              const Mapped& mapped) {
  SourceRecord source_record{
      .line = record.line, .fields = fields.traces(), .status = mapped.status, .offer = mapped.offer};
  if (mapped.status != Mapped::Status::usable) {
    source_record.offer = {};  // The mapper stopped early, and the rest is an earlier record's.
    source_record.offer.id = mapped.offer.id;
    source_record.offer.title = fields.first(Field::title);
  }
  for (const Fault& fault : mapped.faults) {
    source_record.faults.emplace_back(fault.code, fault.value);
  }
  if (const Condition* unmet = fields.unmet_filter()) {
    source_record.filter = fmt::format("{}, at {}", unmet->written, unmet->origin);
  }
  reader.for_each_field(
      [&](std::string_view name, std::string_view value) { source_record.record.emplace_back(name, value); });
  return source_record;
}

}  // namespace

std::vector<SourceRecord> find_in_file(Store& store, const ShopSettings& shop, const File& file,
                                       const std::string& charset, const std::vector<std::string>& ids,
                                       std::int64_t gtin) {
  std::vector<SourceRecord> source_records;
  try {
    const OpenedFeed feed(file, charset, shop, store);
    Reader reader = feed.reader();
    Mapper mapper = feed.mapper();
    for (const Record* record = nullptr;
         source_records.size() < most_source_records && (record = reader.next()) != nullptr;) {
      const Mapped& mapped = mapper.map(*record);
      if (std::ranges::count(ids, mapped.offer.id) > 0 || (gtin != 0 && has_gtin(mapper.fields(), gtin))) {
        source_records.push_back(source_record_of(reader, mapper.fields(), *record, mapped));
      }
    }
  } catch (const Refusal&) {
    return source_records;
  }
  return source_records;
}

}  // namespace pricefeed
