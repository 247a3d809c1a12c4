#include "operate/inspect/source_records.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "import/stages/head_table.hpp"
#include "import/stages/opened_feed.hpp"
#include "import/stages/seller_ids.hpp"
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

/// One record of a kept file, as it is read.
struct RecordInFile {
  const OpenedFeed& feed;
  Reader& reader;
  const Record& record;
  const Mapped& mapped;
  const FieldValues& fields;
};

SourceRecord source_record_of(const RecordInFile& at) {
  const Mapped& mapped = at.mapped;
  SourceRecord source_record{.line = at.record.line,
                             .part = at.feed.content().name_of_part(at.reader.part()),
                             .supplemented_by = mapped.supplemented_by,
                             .fields = at.fields.traces(),
                             .status = mapped.status,
                             .offer = mapped.offer};
  if (mapped.status != Mapped::Status::usable) {
    source_record.offer = {};  // The mapper stopped early, and the rest is an earlier record's.
    source_record.offer.id = mapped.offer.id;
    source_record.offer.title = title_in(mapped, at.fields);
  }
  for (const Fault& fault : mapped.faults) {
    source_record.faults.emplace_back(fault.code, fault.value);
  }
  if (const Condition* unmet = at.fields.unmet_filter()) {
    source_record.filter = fmt::format("{}, at {}", unmet->written, unmet->origin);
  }
  at.reader.for_each_field(
      [&](std::string_view name, std::string_view value) { source_record.record.emplace_back(name, value); });
  return source_record;
}

/// Visits records until `visit` returns false. One that is known to give a stored offer is not parsed, unless
/// its id is among `ids`.
void walk(const KeptFeed& kept, const std::vector<std::string>& ids,
          const std::function<bool(const RecordInFile&)>& visit) try {
  Store& store = kept.store;
  const OpenedFeed feed(kept.file, kept.charset, kept.shop, store, system_now(), kept.overlays);
  const FeedState state = store.feeds().state_of(feed.shop().id);
  TextPool stored_ids;
  HeadTable heads(store, state.key, Extent::whole, stored_ids);
  SourceHashes::load(store, state.name, feed.reading(), heads);
  const KnownRecords known(heads, feed.overlays());
  std::vector<HeadTable::Slot> wanted;
  wanted.reserve(ids.size());
  for (const std::string& id : ids) {
    wanted.push_back(heads.find(id).value_or(heads.size()));
  }
  const std::function is_of_another = [&](Hash hash) {
    const auto slot = known.find(hash);
    return slot && std::ranges::count(wanted, *slot) == 0;
  };
  Reader reader = feed.reader();
  Mapper mapper = feed.mapper();
  while (const Record* record = reader.next(is_of_another)) {
    Mapped& mapped = mapper.map(*record);
    mapped.offer.id = stored_id_of(mapped.offer, heads);
    if (!visit({feed, reader, *record, mapped, mapper.fields()})) {
      return;
    }
  }
} catch (const Refusal&) {
  return;  // The file is broken from here on, or can no longer be opened.
}

}  // namespace

std::string title_in(const Mapped& mapped, const FieldValues& fields) {
  return mapped.status == Mapped::Status::usable ? mapped.offer.title
                                                 : std::string(fields.first(Field::title));
}

std::vector<SourceRecord> find_in_file(const KeptFeed& kept, const WantedRecords& wanted) {
  std::vector<SourceRecord> found;
  walk(kept, wanted.ids, [&](const RecordInFile& at) {
    const std::string& id = at.mapped.offer.id;
    const bool has_other_title =
        id.empty() && !wanted.title.empty() && wanted.title != title_in(at.mapped, at.fields);
    if ((std::ranges::count(wanted.ids, id) > 0 && !has_other_title) ||
        (wanted.gtin != 0 && has_gtin(at.fields, wanted.gtin))) {
      found.push_back(source_record_of(at));
    }
    return found.size() < std::min(wanted.most, most_source_records);
  });
  return found;
}

void for_each_unstored(const KeptFeed& kept,
                       const std::function<void(const Mapped&, const FieldValues&)>& visit) {
  const FeedKey feed = kept.store.feeds().state_of(kept.shop.id).key;
  const auto words_of = [](const Offer& one) {
    return std::tie(one.title, one.brand, one.gtin, one.mpn, one.url);
  };
  walk(kept, {}, [&](const RecordInFile& at) {
    const auto stored = kept.store.records().live(feed, at.mapped.offer.id);
    if (!stored || std::ranges::count(at.mapped.faults, Code::bad_gtin, &Fault::code) > 0 ||
        (at.mapped.status == Mapped::Status::usable && words_of(*stored) != words_of(at.mapped.offer))) {
      visit(at.mapped, at.fields);
    }
    return true;
  });
}

}  // namespace pricefeed
