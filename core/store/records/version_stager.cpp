#include "store/records/version_stager.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>

#include "store/records/backdated.hpp"
#include "store/records/record_writer.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

namespace {

// In the order of their columns. The last are the `shared_texts`.
constexpr std::array text_columns{
    &Offer::id,        &Offer::currency,    &Offer::availability, &Offer::delivery_time,
    &Offer::condition, &Offer::seller,      &Offer::gtin,         &Offer::mpn,
    &Offer::brand,     &Offer::title,       &Offer::url,          &Offer::image,
    &Offer::category,  &Offer::description, &Offer::extra,        &Offer::variant_group,
    &Offer::variant};
constexpr std::size_t first_shared_text = text_columns.size() - shared_texts.size();

/// The version whose row has the offer's texts already; 0 if `before` has others.
VersionId row_with_texts_of(const Offer& offer, const Version& before) {
  const auto is_same = [&](auto text) { return offer.*text == before.offer.*text; };
  return !before.deleted && offer.content == before.offer.content &&
                 std::ranges::all_of(shared_texts, is_same)
             ? before.row_with_texts()
             : 0;
}

/// The statements on staged versions, for whichever connection has to run them.
struct Staging : Queries {
  using Queries::Queries;

  void append(std::span<const StagedVersion> versions, const std::string& texts) {
    database_.insert_all("versions", versions, [&](const StagedVersion& row) {
      const auto or_null = [](std::int64_t number) {
        return number != 0 ? std::optional(number) : std::nullopt;
      };
      const auto text = [&](std::size_t at) {
        return std::string_view(texts.data() + row.text_bounds[at],
                                row.text_bounds[at + 1] - row.text_bounds[at]);
      };
      return std::tuple(row.id, or_null(row.previous), row.number, row.deleted, text(0),
                        or_null(row.texts_in), or_null(row.price.e4), row.regular_price,
                        or_null(row.sale.price.e4), row.sale.start, row.sale.end, text(1), row.shipping,
                        row.stock, text(2), text(3), text(4), text(5), text(6), text(7), text(8), text(9),
                        text(10), text(11), text(12), text(13), text(14), text(15), text(16),
                        or_null(row.content.amount_e6), or_null(static_cast<int>(row.content.unit)),
                        or_null(row.content.count));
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

VersionId VersionStager::add(const Offer& offer, const Version* before, bool deleted) {
  // A load goes on growing while the writer is held up by a checkpoint.
  constexpr std::size_t fewest_bytes = std::size_t{2} << 20;
  constexpr std::size_t most_bytes = std::size_t{6} << 20;
  constexpr std::size_t look_every = 256;
  if (batch_.id == 0) {
    open_batch();
  }
  if (next_ == batch_.end) {
    throw std::length_error("a batch has more versions than it has reserved ids for");
  }
  const std::int64_t number = before != nullptr ? before->number : 0;
  last_number_ = has_late_versions_ ? Backdated(store_).next_number(feed_, offer.id, number) : number + 1;
  const VersionId texts_in = before != nullptr && !deleted ? row_with_texts_of(offer, *before) : 0;
  auto& [versions, texts] = filling_;
  StagedVersion& row = versions.emplace_back(
      StagedVersion{next_, before != nullptr ? before->id : 0, texts_in, last_number_, deleted, offer.price,
                    offer.regular_price, offer.sale.value_or(Sale{}), offer.shipping, offer.stock,
                    texts_in == 0 ? offer.content : Size{}});
  row.text_bounds[0] = static_cast<std::uint32_t>(texts.size());
  for (std::size_t at = 0; at < text_columns.size(); ++at) {
    if (const std::string& text = offer.*text_columns[at];
        !text.empty() && (texts_in == 0 || at < first_shared_text)) {
      texts += text;
    }
    row.text_bounds[at + 1] = static_cast<std::uint32_t>(texts.size());
  }
  const std::size_t bytes = texts.size() + versions.size() * sizeof row;
  if (bytes > most_bytes || (bytes > fewest_bytes && versions.size() % look_every == 0 && is_writer_idle())) {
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
  if (versions.empty()) {
    return;
  }
  Transaction transaction = store.write(Store::Durability::lazy);
  Staging(store).append(versions, texts);
  transaction.commit();
  versions.clear();
  texts.clear();
}

void VersionStager::discard_staged(Store& store, FeedKey feed) {
  RecordWriter(store).discard_staged(feed);
  while (Staging(store).discard_some(feed)) {
  }
}

}  // namespace pricefeed
