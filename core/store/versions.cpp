#include "store/versions.hpp"

#include <limits>

#include "store/database.hpp"
#include "store/stream.hpp"

namespace pricefeed {

BatchId Versions::open_batch(FeedKey feed) {
  return database_.insert("INSERT INTO batches (feed) VALUES (?)", feed);
}

void Versions::append(std::span<const Version> versions) {
  database_.insert_all("versions", versions, [](const Version& version) {
    const Offer& offer = version.offer;
    const Sale sale = offer.sale.value_or(Sale{});
    const auto or_null = [](std::int64_t number) {
      return number != 0 ? std::optional(number) : std::nullopt;
    };
    return std::tuple_cat(
        std::tuple(version.id, or_null(version.previous), version.number, version.deleted,
                   version.withheld_from, std::string_view(offer.id), or_null(offer.price.e4),
                   offer.regular_price, or_null(sale.price.e4), sale.start, sale.end),
        std::tie(offer.currency, offer.shipping, offer.stock, offer.availability, offer.delivery_time,
                 offer.condition, offer.gtin, offer.mpn, offer.brand, offer.title, offer.url, offer.image,
                 offer.category, offer.description, offer.extra));
  });
}

bool Versions::load(VersionId id, Version& version) {
  Offer& offer = version.offer;
  Sale sale;
  const bool found =
      database_.query("SELECT * FROM versions WHERE version = ?", id)
          .next(version.id, version.previous, version.number, version.deleted, version.withheld_from,
                offer.id, offer.price, offer.regular_price, sale.price, sale.start, sale.end, offer.currency,
                offer.shipping, offer.stock, offer.availability, offer.delivery_time, offer.condition,
                offer.gtin, offer.mpn, offer.brand, offer.title, offer.url, offer.image, offer.category,
                offer.description, offer.extra);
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
  database_.query("SELECT run, committed_at, stamp FROM batches WHERE batch = ? >> 32", version)
      .next(commit.run, commit.time, commit.stamp);
  return commit;
}

VersionId Versions::first_after(FeedKey feed, RunId run) {
  const auto batch =
      database_.find<BatchId>("SELECT min(batch) FROM batches WHERE feed = ? AND run > ?", feed, run);
  return batch ? first_in(*batch) : std::numeric_limits<VersionId>::max();
}

std::int64_t Versions::last_position(std::string_view feed) {
  return database_
      .find<std::int64_t>(
          "SELECT max(position) FROM batches JOIN feeds USING (feed) WHERE name = ? AND NOT is_touch", feed)
      .value_or(0);
}

std::optional<BatchId> Versions::staged_batch(FeedKey feed) {
  return database_.find<BatchId>("SELECT batch FROM batches WHERE feed = ? AND position IS NULL", feed);
}

void Versions::discard_some_of(BatchId batch) {
  constexpr int most = 20'000;
  const int removed = database_.execute(
      "DELETE FROM versions WHERE version IN (SELECT version FROM versions WHERE version >= ? AND version < "
      "? LIMIT ?)",
      first_in(batch), first_in(batch + 1), most);
  if (removed < most) {
    database_.execute("DELETE FROM batches WHERE batch = ?", batch);
  }
}

}  // namespace pricefeed
