#include "import/stages/differ.hpp"

namespace pricefeed {

using Fate = HeadTable::Fate;

void RecordComparer::take_known(std::span<const MappedBatch::Entry> known) {
  for (std::size_t at = 0; at < known.size(); ++at) {
    fetch_ahead(&heads_[known[std::min(at + prefetch_distance, known.size() - 1)].known].fate);
    if (claim(known[at].known, known[at].line)) {
      heads_[known[at].known].fate = Fate::same;
    }
  }
}

std::optional<RecordComparer::Slot> RecordComparer::take(const MappedRecord& record) {
  diff_.valid_until = std::min(diff_.valid_until, record.mapped.valid_until);
  if (record.mapped.status != Mapped::Status::usable) {
    skip(record);
    return std::nullopt;
  }
  const Slot slot = heads_.find_or_add(record.mapped.offer.id);
  if (!claim(slot, record.line)) {
    return std::nullopt;
  }
  warn_of(record);
  HeadTable::Entry& entry = heads_[slot];
  const bool is_past_grace = entry.stored == Presence::lingering && heads_.deadlines.at(slot) <= now_;
  if (entry.is_live() && !entry.is_made && entry.digest == record.digest && !is_past_grace) {
    entry.fate = Fate::same;
  } else {
    entry.fate = entry.is_live() ? Fate::changed : Fate::added;
    diff_.evidence.last_record_differs = true;
  }
  entry.digest = record.digest;
  entry.source_hash = record.source_hash;
  return slot;
}

bool RecordComparer::claim(Slot slot, std::int64_t line) {
  const bool is_repeated = heads_[slot].is_claimed();
  diff_.evidence.last_record_differs = is_repeated;  // An id that is cut off can turn into another.
  ++(is_repeated ? diff_.counts.skipped : diff_.counts.offers);
  if (is_repeated) {
    add_warning(diff_.warnings, Code::duplicate_id, line, heads_.id(slot), "", diff_.parts[diff_.part]);
  }
  return !is_repeated;
}

void RecordComparer::skip(const MappedRecord& record) {
  using Status = Mapped::Status;
  const Status status = record.mapped.status;
  ++(status == Status::filtered || status == Status::outranked ? diff_.counts.filtered
                                                               : diff_.counts.skipped);
  warn_of(record);
  if (status == Status::unreadable_price) {
    diff_.evidence.unreadable_records.add_id(record.mapped.offer.id);
  }
  const auto slot = heads_.find(record.mapped.offer.id);
  const bool is_open = slot && heads_[*slot].is_live() && !heads_[*slot].is_claimed();
  diff_.evidence.last_record_differs = is_open || status == Status::no_id;
  if (is_open && status == Status::unreadable_price) {
    heads_[*slot].fate = Fate::unreadable;
  }
}

void RecordComparer::warn_of(const MappedRecord& record) {
  for (const Fault& fault : record.mapped.faults) {
    add_warning(diff_.warnings, fault.code, record.line, record.mapped.offer.id, fault.value,
                diff_.parts[diff_.part]);
  }
}

void RecordComparer::let_go_of_the_rest(const std::function<void(Slot)>& remove) {
  for (Slot slot = 0; slot < heads_.size(); ++slot) {
    HeadTable::Entry& entry = heads_[slot];
    if (!entry.is_live() || entry.is_claimed() || (entry.is_made && heads_.extent() == Extent::whole)) {
      continue;
    }
    if (entry.stored == Presence::usable) {
      (entry.fate == Fate::unreadable ? diff_.evidence.unreadable : diff_.evidence.vanished).add([&] {
        return printable(heads_.id(slot), 60);
      });
    }
    if (entry.fate != Fate::unreadable ||
        heads_.deadlines.try_emplace(slot, now_ + price_grace_).first->second <= now_) {
      entry.fate = Fate::removed;
      remove(slot);
    }
  }
}

}  // namespace pricefeed
