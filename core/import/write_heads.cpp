#include "import/stages.hpp"
#include "store/backdated.hpp"
#include "store/record_writer.hpp"

namespace pricefeed {

void write_heads(Store& store, FeedKey feed, const Diff& diff, const OfferMatches* matches, RunId run,
                 Time now) {
  using enum HeadTable::Fate;
  const HeadTable& heads = diff.heads;
  const auto& changes = diff.changes;
  const auto slot_after = [&](std::size_t at, std::size_t ahead) {
    return changes[std::min(at + ahead, changes.size() - 1)].slot;
  };
  RecordWriter writer(store, feed, now, std::ssize(changes));
  for (std::size_t at = 0; at < changes.size(); ++at) {
    fetch_ahead(&heads[slot_after(at, prefetch_distance)]);
    fetch_ahead(heads.id(slot_after(at, prefetch_distance / 2)).data());
    const HeadTable::Entry& entry = heads[changes[at].slot];
    Head head = heads.head(changes[at].slot);
    if (entry.fate != removed) {
      head.keys = changes[at].keys;
      head.match = matches != nullptr ? matches->of(at) : Match{};
    }
    writer.put(head, {entry.stored, entry.matched});
  }
  for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
    const HeadTable::Entry& entry = heads[slot];
    if (heads.extent() == Extent::delta && !entry.needs_version() && entry.fate != unreadable) {
      Backdated(store).reassert(feed, heads.id(slot), {diff.stamp.value_or(now), now});
    }
    if (entry.fate == rewritten || entry.fate == (entry.stored == Presence::lingering ? same : unreadable)) {
      writer.keep(heads.head(slot), {entry.stored, entry.matched});
    }
  }
  writer.finish(diff.batch, run, diff.stamp);
}

}  // namespace pricefeed
