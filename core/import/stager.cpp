#include "import/stager.hpp"

#include <span>
#include <stdexcept>

namespace pricefeed {

VersionId Stager::add(const Offer& offer, const Version* before, bool deleted,
                      std::optional<PriceHold> hold) {
  // A load goes on growing while the writer is held up by a checkpoint.
  constexpr std::size_t fewest_bytes = std::size_t{2} << 20;
  constexpr std::size_t most_bytes = std::size_t{12} << 20;
  constexpr std::size_t look_every = 256;
  if (dry_run_) {
    return 0;
  }
  if (batch_.id == 0) {
    Transaction transaction = store_.write(Store::Durability::lazy);
    batch_ = store_.versions().open_batch(feed_, most_);
    transaction.commit();
    next_ = batch_.first;
  }
  if (next_ == batch_.end) {
    throw std::length_error("a batch has more versions than it has reserved ids for");
  }
  auto& [versions, count, bytes] = filling_;
  Version& version = count < versions.size() ? versions[count] : versions.emplace_back();
  ++count;
  version.id = next_;
  version.previous = before != nullptr ? before->id : 0;
  const std::int64_t number = before != nullptr ? before->number : 0;
  version.number = last_number_ =
      has_late_versions_ ? store_.backdated().next_number(feed_, offer.id, number) : number + 1;
  version.deleted = deleted;
  version.hold = hold;
  version.offer = offer;
  bytes += footprint_of(version.offer) + sizeof(Version);
  if (bytes > most_bytes || (bytes > fewest_bytes && count % look_every == 0 && is_writer_idle())) {
    wait_for_writer();
    if (!writers_store_) {
      writers_store_.emplace(store_.folder(), Store::Access::write);
    }
    std::swap(filling_, writing_);
    written_ = std::async(std::launch::async, [this] { writing_.write_to(*writers_store_); });
  }
  return next_++;
}

bool Stager::is_writer_idle() const {
  return !written_.valid() || written_.wait_for(Seconds(0)) == std::future_status::ready;
}

void Stager::wait_for_writer() {
  if (written_.valid()) {
    written_.get();
  }
}

void Stager::finish() {
  wait_for_writer();
  filling_.write_to(store_);
}

void Stager::Load::write_to(Store& store) {
  if (count == 0) {
    return;
  }
  Transaction transaction = store.write(Store::Durability::lazy);
  store.versions().append(std::span(versions).first(count));
  transaction.commit();
  // Long texts would otherwise stay allocated in every place that they ever had.
  versions.resize(count);
  count = bytes = 0;
}

void sweep(Store& store, FeedKey feed) {
  while (const auto batch = store.versions().staged_batch(feed)) {
    Transaction transaction = store.write(Store::Durability::lazy);
    store.versions().discard_some_of(*batch);
    transaction.commit();
  }
}

}  // namespace pricefeed
