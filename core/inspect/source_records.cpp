#include "inspect/source_records.hpp"

#include <algorithm>
#include <system_error>

#include <fmt/core.h>

#include "import/head_table.hpp"
#include "import/opened_feed.hpp"
#include "import/seller_ids.hpp"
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
  SourceRecord source_record{.line = record.line,
                             .supplemented_by = mapped.supplemented_by,
                             .fields = fields.traces(),
                             .status = mapped.status,
                             .offer = mapped.offer};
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

/// A record that is known to give another offer is not parsed.
void search(Store& store, const OpenedFeed& feed, const std::vector<std::string>& ids, std::int64_t gtin,
            std::vector<SourceRecord>& found) {
  const FeedState state = store.feeds().state_of(feed.shop().id);
  const HeadTable heads(store, state.key, Extent::whole);
  const KnownRecords known(heads, state, feed.reading(), feed.overlays());
  std::vector<HeadTable::Slot> wanted;
  wanted.reserve(ids.size());
  for (const std::string& id : ids) {
    wanted.push_back(heads.find_loaded(id).value_or(heads.size()));
  }
  const std::function is_of_another = [&](Hash hash) {
    const auto slot = known.find(hash);
    return slot && std::ranges::count(wanted, *slot) == 0;
  };
  Reader reader = feed.reader();
  Mapper mapper = feed.mapper();
  for (const Record* record = nullptr;
       found.size() < most_source_records && (record = reader.next(is_of_another)) != nullptr;) {
    Mapped& mapped = mapper.map(*record);
    mapped.offer.id = stored_id_of(mapped.offer, heads);
    if (std::ranges::count(ids, mapped.offer.id) > 0 || (gtin != 0 && has_gtin(mapper.fields(), gtin))) {
      found.push_back(source_record_of(reader, mapper.fields(), *record, mapped));
      found.back().part = feed.content().name_of_part(reader.part());
    }
  }
}

}  // namespace

std::vector<SourceRecord> find_in_file(Store& store, const ShopSettings& shop, const File& file,
                                       const std::string& charset, const std::vector<std::string>& ids,
                                       std::int64_t gtin, const Overlays& overlays) {
  std::vector<SourceRecord> found;
  try {
    try {
      search(store, *OpenedFeed::as_last_time(file, charset, shop, store, overlays), ids, gtin, found);
    } catch (const WrongGuess&) {
      found.clear();
      search(store, OpenedFeed(file, charset, shop, store, overlays), ids, gtin, found);
    }
  } catch (const Refusal&) {
    return found;
  }
  return found;
}

}  // namespace pricefeed
