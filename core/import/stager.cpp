#include "import/stager.hpp"

namespace pricefeed {

VersionId Stager::add(const Offer& offer, const Version* before, bool deleted,
                      std::optional<Money> withheld_from) {
  constexpr std::size_t bytes_per_transaction = std::size_t{8} << 20;
  if (dry_run_) {
    return 0;
  }
  if (batch_ == 0) {
    Transaction transaction = store_.write(Store::Durability::lazy);
    batch_ = store_.versions().open_batch(feed_);
    transaction.commit();
    next_ = Versions::first_in(batch_);
  }
  Version& version = count_ < waiting_.size() ? waiting_[count_] : waiting_.emplace_back();
  ++count_;
  version.id = next_;
  version.previous = before != nullptr ? before->id : 0;
  version.number = before != nullptr ? before->number + 1 : 1;
  version.deleted = deleted;
  version.withheld_from = withheld_from;
  version.offer = offer;
  bytes_ += footprint_of(version.offer) + sizeof(Version);
  if (bytes_ > bytes_per_transaction) {
    flush();
  }
  return next_++;
}

void Stager::flush() {
  if (count_ == 0) {
    return;
  }
  Transaction transaction = store_.write(Store::Durability::lazy);
  for (const Version& version : std::span(waiting_).first(count_)) {
    store_.versions().append(version);
  }
  transaction.commit();
  // Long texts would otherwise stay allocated in every place that they ever had.
  waiting_.resize(count_);
  count_ = bytes_ = 0;
}

void sweep(Store& store, FeedKey feed) {
  while (const auto batch = store.versions().staged_batch(feed)) {
    Transaction transaction = store.write(Store::Durability::lazy);
    store.versions().discard_some_of(*batch);
    transaction.commit();
  }
}

}  // namespace pricefeed
