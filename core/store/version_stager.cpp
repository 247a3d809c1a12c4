#include "store/version_stager.hpp"

#include <span>
#include <stdexcept>

#include "store/backdated.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

namespace {

/// The statements on staged versions, for whichever connection has to run them.
struct Staging : Queries {
  using Queries::Queries;

  void append(std::span<const Version> versions) {
    database_.insert_all("versions", versions, [](const Version& version) {
      const Offer& offer = version.offer;
      const Sale sale = offer.sale.value_or(Sale{});
      const PriceHold hold = version.hold.value_or(PriceHold{});
      const auto or_null = [](std::int64_t number) {
        return number != 0 ? std::optional(number) : std::nullopt;
      };
      return std::tuple_cat(
          std::tuple(version.id, or_null(version.previous), version.number, version.deleted,
                     or_null(hold.last_published.e4), std::string_view(offer.id), or_null(offer.price.e4),
                     offer.regular_price, or_null(sale.price.e4), sale.start, sale.end),
          std::tie(offer.currency, offer.shipping, offer.stock, offer.availability, offer.delivery_time,
                   offer.condition, offer.gtin, offer.mpn, offer.brand, offer.title, offer.url, offer.image,
                   offer.category, offer.description, offer.extra),
          std::tuple(or_null(hold.is_for_sale ? 1 : 0)));
    });
  }

  /// Removes a part of one staged batch, and at last the batch itself. False when there is none.
  bool discard_some(FeedKey feed) {
    constexpr int most = 20'000;
    Batch batch;
    if (!database_
             .query(
                 "SELECT batch, first_version, end_version FROM batches WHERE feed = ? AND position IS NULL",
                 feed)
             .next(batch.id, batch.first, batch.end)) {
      return false;
    }
    Transaction transaction = store_.write(Store::Durability::lazy);
    if (database_.execute("DELETE FROM versions WHERE version IN (SELECT version FROM versions WHERE version "
                          ">= ? AND version < ? LIMIT ?)",
                          batch.first, batch.end, most) < most) {
      database_.execute("DELETE FROM batches WHERE batch = ?", batch.id);
    }
    transaction.commit();
    return true;
  }
};

}  // namespace

VersionStager::VersionStager(Store& store, FeedKey feed, std::int64_t most)
    : Queries(store), feed_(feed), most_(most), has_late_versions_(Backdated(store).has_any(feed)) {}

void VersionStager::open_batch() {
  Transaction transaction = store_.write(Store::Durability::lazy);
  next_ = batch_.first = database_.find<VersionId>("SELECT next_version FROM site").value();
  batch_.end = batch_.first + most_;
  database_.execute("UPDATE site SET next_version = ?", batch_.end);
  batch_.id = database_.insert("INSERT INTO batches (feed, first_version, end_version) VALUES (?, ?, ?)",
                               feed_, batch_.first, batch_.end);
  transaction.commit();
}

VersionId VersionStager::add(const Offer& offer, const Version* before, bool deleted,
                             std::optional<PriceHold> hold) {
  // A load goes on growing while the writer is held up by a checkpoint.
  constexpr std::size_t fewest_bytes = std::size_t{2} << 20;
  constexpr std::size_t most_bytes = std::size_t{12} << 20;
  constexpr std::size_t look_every = 256;
  if (batch_.id == 0) {
    open_batch();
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
      has_late_versions_ ? Backdated(store_).next_number(feed_, offer.id, number) : number + 1;
  version.deleted = deleted;
  version.hold = hold;
  version.offer = offer;
  bytes += footprint_of(version.offer) + sizeof(Version);
  if (bytes > most_bytes || (bytes > fewest_bytes && count % look_every == 0 && is_writer_idle())) {
    wait_for_writer();
    if (!writers_store_) {
      writers_store_.emplace(store_.folder().path(), Store::Access::write);
    }
    std::swap(filling_, writing_);
    written_ = std::async(std::launch::async, [this] { writing_.write_to(*writers_store_); });
  }
  return next_++;
}

bool VersionStager::is_writer_idle() const {
  return !written_.valid() || written_.wait_for(Seconds(0)) == std::future_status::ready;
}

void VersionStager::wait_for_writer() {
  if (written_.valid()) {
    written_.get();
  }
}

void VersionStager::finish() {
  wait_for_writer();
  filling_.write_to(store_);
}

void VersionStager::Load::write_to(Store& store) {
  if (count == 0) {
    return;
  }
  Transaction transaction = store.write(Store::Durability::lazy);
  Staging(store).append(std::span(versions).first(count));
  transaction.commit();
  // Long texts would otherwise stay allocated in every place that they ever had.
  versions.resize(count);
  count = bytes = 0;
}

void VersionStager::discard_staged(Store& store, FeedKey feed) {
  while (Staging(store).discard_some(feed)) {
  }
}

}  // namespace pricefeed
