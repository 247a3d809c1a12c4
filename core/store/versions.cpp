#include "store/versions.hpp"

#include <limits>

#include "store/database.hpp"
#include "store/stream.hpp"

namespace pricefeed {

Batch Versions::open_batch(FeedKey feed, std::int64_t most) {
  const VersionId first = database_.find<VersionId>("SELECT next_version FROM site").value();
  const VersionId end = first + most;
  database_.execute("UPDATE site SET next_version = ?", end);
  return {database_.insert("INSERT INTO batches (feed, first_version, end_version) VALUES (?, ?, ?)", feed,
                           first, end),
          first, end};
}

void Versions::append(std::span<const Version> versions) {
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

bool Versions::load(VersionId id, Version& version) {
  Offer& offer = version.offer;
  Sale sale;
  PriceHold hold;
  const bool found =
      database_.query("SELECT * FROM versions WHERE version = ?", id)
          .next(version.id, version.previous, version.number, version.deleted, hold.last_published, offer.id,
                offer.price, offer.regular_price, sale.price, sale.start, sale.end, offer.currency,
                offer.shipping, offer.stock, offer.availability, offer.delivery_time, offer.condition,
                offer.gtin, offer.mpn, offer.brand, offer.title, offer.url, offer.image, offer.category,
                offer.description, offer.extra, hold.is_for_sale);
  version.hold = hold.last_published.e4 > 0 ? std::optional(hold) : std::nullopt;
  offer.sale = sale.price.e4 > 0 ? std::optional(sale) : std::nullopt;
  return found;
}

void Versions::for_each_current(FeedKey feed, const std::function<void(const Offer&)>& visit) {
  // In the order of the versions, which reads each of their pages once.
  Rows rows = database_.query(R"(
    SELECT id, title, brand, gtin, mpn FROM versions
    WHERE version IN (SELECT version FROM heads WHERE feed = ? AND digest IS NOT NULL))",
                              feed);
  for (Offer record; rows.next(record.id, record.title, record.brand, record.gtin, record.mpn);) {
    visit(record);
  }
}

std::vector<Offer> Versions::search(FeedKey feed, std::string_view words, std::int64_t most) {
  std::vector<Offer> found;
  Rows rows = database_.query(R"(
    SELECT h.id, title, brand, gtin, mpn FROM heads h JOIN versions USING (version)
    WHERE feed = ? AND digest IS NOT NULL AND has_words(?, h.id, title, brand, gtin, mpn) ORDER BY h.id LIMIT ?)",
                              feed, words, most);
  for (Offer record; rows.next(record.id, record.title, record.brand, record.gtin, record.mpn);) {
    found.push_back(record);
  }
  return found;
}

void Versions::commit_batch(BatchId batch, const Commit& commit) {
  database_.execute("UPDATE site SET commits = commits + (? <> 0)", commit.run);
  database_.execute("UPDATE batches SET position = ?, run = ?, committed_at = ?, stamp = ? WHERE batch = ?",
                    Stream(database_).next_position(), commit.run, commit.time, commit.stamp, batch);
}

Commit Versions::commit_of(VersionId version) {
  Commit commit;
  database_
      .query(R"(
    SELECT run, committed_at, stamp, position FROM batches WHERE first_version <= ? ORDER BY first_version DESC LIMIT 1)",
             version)
      .next(commit.run, commit.time, commit.stamp, commit.position);
  return commit;
}

VersionId Versions::first_after(FeedKey feed, RunId run) {
  return database_
      .find<VersionId>("SELECT min(first_version) FROM batches WHERE feed = ? AND run > ?", feed, run)
      .value_or(std::numeric_limits<VersionId>::max());
}

std::int64_t Versions::last_position(std::string_view feed) {
  return database_
      .find<std::int64_t>(
          "SELECT max(position) FROM batches JOIN feeds USING (feed) WHERE name = ? AND NOT is_touch", feed)
      .value_or(0);
}

std::optional<Batch> Versions::staged_batch(FeedKey feed) {
  Batch batch;
  Rows rows = database_.query(
      "SELECT batch, first_version, end_version FROM batches WHERE feed = ? AND position IS NULL", feed);
  return rows.next(batch.id, batch.first, batch.end) ? std::optional(batch) : std::nullopt;
}

void Versions::discard_some_of(const Batch& batch) {
  constexpr int most = 20'000;
  const int removed = database_.execute(
      "DELETE FROM versions WHERE version IN (SELECT version FROM versions WHERE version >= ? AND version < "
      "? LIMIT ?)",
      batch.first, batch.end, most);
  if (removed < most) {
    database_.execute("DELETE FROM batches WHERE batch = ?", batch.id);
  }
}

}  // namespace pricefeed
