#include <limits>

#include "base/text/text.hpp"
#include "store/records/records.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

// The part of Records that reads versions.

bool Records::load_without_texts(VersionId id, Version& version) {
  Offer& offer = version.offer;
  Hold& hold = version.hold;
  Sale sale;
  const bool found =
      id != 0 &&
      database_
          .query(R"(
      SELECT version, previous, number, deleted, id, texts_in, v.price, regular_price, sale_price, sale_start, sale_end, currency,
        shipping, stock, availability, delivery_time, condition, seller, absurd, last_published, implausible, holds.price, since
      FROM versions v LEFT JOIN holds USING (version) WHERE version = ?)",
                 id)
          .next(version.id, version.previous, version.number, version.deleted, offer.id, version.texts_in,
                offer.price, offer.regular_price, sale.price, sale.start, sale.end, offer.currency,
                offer.shipping, offer.stock, offer.availability, offer.delivery_time, offer.condition,
                offer.seller, hold.absurd, hold.last_published, hold.implausible, hold.price, hold.since);
  offer.sale = sale.price.e4 > 0 ? std::optional(sale) : std::nullopt;
  return found;
}

bool Records::load(VersionId id, Version& version) {
  Offer& offer = version.offer;
  const bool found = load_without_texts(id, version);
  if (found && !database_
                    .query(R"(
      SELECT gtin, mpn, brand, title, url, image, category, description, extra, variant_group, variant, content, content_unit, pack_count
      FROM versions WHERE version = ?)",
                           version.row_with_texts())
                    .next(offer.gtin, offer.mpn, offer.brand, offer.title, offer.url, offer.image,
                          offer.category, offer.description, offer.extra, offer.variant_group, offer.variant,
                          offer.content.amount_e6, offer.content.unit, offer.content.count)) {
    database_.refuse_as_damaged("the texts of a version are gone");
  }
  return found;
}

Version Records::last_live_version(const Standing& head) {
  Version version;
  if (load_without_texts(head.version, version) && version.deleted) {
    load_without_texts(version.previous, version);
  }
  return version;
}

void Records::for_each_current(FeedKey feed, const std::function<void(const Offer&)>& visit) {
  // In the order of the versions, which reads each of their pages once.
  Rows rows = database_.query(R"(
    SELECT id, title, brand, gtin, mpn, content, content_unit, pack_count FROM versions
    WHERE version IN (
        SELECT coalesce(texts_in, version) FROM versions
        WHERE version IN (SELECT version FROM heads WHERE record > ? AND record < ? AND digest IS NOT NULL)))",
                              records_of(feed), records_of(feed + 1));
  for (Offer record; rows.next(record.id, record.title, record.brand, record.gtin, record.mpn,
                               record.content.amount_e6, record.content.unit, record.content.count);) {
    visit(record);
  }
}

MatchKey Records::last_gtin(VersionId version) {
  std::string gtin;
  while (gtin.empty() && database_
                             .query(R"(
      SELECT t.previous, t.gtin FROM versions v CROSS JOIN versions t ON t.version = coalesce(v.texts_in, v.version) WHERE v.version = ?)",
                                    version)
                             .next(version, gtin)) {
  }
  return parse_integer(gtin).value_or(0);
}

Commit Records::commit_of(VersionId version) {
  Commit commit;
  database_
      .query(R"(
    SELECT run, committed_at, stamp, position FROM batches WHERE first_version <= ? ORDER BY first_version DESC LIMIT 1)",
             version)
      .next(commit.run, commit.time, commit.stamp, commit.position);
  return commit;
}

VersionId Records::first_after(FeedKey feed, RunId run) {
  return database_
      .find<VersionId>("SELECT min(first_version) FROM batches WHERE feed = ? AND run > ?", feed, run)
      .value_or(std::numeric_limits<VersionId>::max());
}

VersionId Records::first_after_position(FeedKey feed, Position position) {
  return database_
      .find<VersionId>("SELECT min(first_version) FROM batches WHERE feed = ? AND position > ?", feed,
                       position)
      .value_or(std::numeric_limits<VersionId>::max());
}

std::int64_t Records::last_position(std::string_view feed) {
  return database_
      .find<std::int64_t>(
          "SELECT max(position) FROM batches JOIN feeds USING (feed) WHERE name = ? AND NOT is_touch", feed)
      .value_or(0);
}

}  // namespace pricefeed
