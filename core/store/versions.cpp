#include <limits>

#include "store/records.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

// The part of Records that reads versions.

// clang-format off
#define SELECT_VERSION(texts) \
  "SELECT version, previous, number, deleted, withheld_from, v.id, v.price, regular_price, sale_price, sale_start, sale_end," \
  " currency, shipping, stock, availability, delivery_time, condition, withheld_in_sale, texts_in, seller, prior_price," \
  " prior_in_sale, prior_after_sale, prior_last_seen, article_since, prices, since, was_online, lifted_at" texts \
  " FROM versions v LEFT JOIN market_holds USING (version) WHERE version = ?"
// clang-format on
#define TEXT_COLUMNS "gtin, mpn, brand, title, url, image, category, description, extra"

template <class... Texts>
static bool read_version(Rows&& rows, Version& version, Texts&... texts) {
  Offer& offer = version.offer;
  PriorPrices& prior = version.prior;
  Sale sale;
  PriceHold hold;
  MarketHold market;
  const bool found = rows.next(
      version.id, version.previous, version.number, version.deleted, hold.last_published, offer.id,
      offer.price, offer.regular_price, sale.price, sale.start, sale.end, offer.currency, offer.shipping,
      offer.stock, offer.availability, offer.delivery_time, offer.condition, hold.is_for_sale,
      version.texts_in, offer.seller, prior.at_commit, prior.in_sale, prior.after_sale, prior.last_seen,
      version.article_since, market.prices, market.since, market.was_online, market.lifted_at, texts...);
  version.market_hold = market.prices != Prices::none ? std::optional(market) : std::nullopt;
  version.hold = hold.last_published.e4 > 0 ? std::optional(hold) : std::nullopt;
  offer.sale = sale.price.e4 > 0 ? std::optional(sale) : std::nullopt;
  return found;
}

bool Records::load_without_texts(VersionId id, Version& version) {
  return id != 0 && read_version(database_.query(SELECT_VERSION(""), id), version);
}

bool Records::load(VersionId id, Version& version) {
  const auto with_texts = [&offer = version.offer](const auto& read) {
    return read(offer.gtin, offer.mpn, offer.brand, offer.title, offer.url, offer.image, offer.category,
                offer.description, offer.extra);
  };
  const bool found = with_texts([&](auto&... texts) {
    return read_version(database_.query(SELECT_VERSION(", " TEXT_COLUMNS), id), version, texts...);
  });
  if (found && version.texts_in != 0 && !with_texts([&](auto&... texts) {
        return database_.query("SELECT " TEXT_COLUMNS " FROM versions WHERE version = ?", version.texts_in)
            .next(texts...);
      })) {
    database_.refuse_as_damaged("the texts of a version are gone");
  }
  return found;
}

void Records::for_each_current(FeedKey feed, const std::function<void(const Offer&)>& visit) {
  // In the order of the versions, which reads each of their pages once.
  Rows rows = database_.query(R"(
    SELECT id, title, brand, gtin, mpn FROM versions
    WHERE version IN (
        SELECT coalesce(texts_in, version) FROM versions
        WHERE version IN (SELECT version FROM heads WHERE feed = ? AND digest IS NOT NULL)))",
                              feed);
  for (Offer record; rows.next(record.id, record.title, record.brand, record.gtin, record.mpn);) {
    visit(record);
  }
}

Commit Records::commit_of(VersionId version) {
  Commit commit;
  database_
      .query(R"(
    SELECT run, committed_at, stamp, position, is_rolled_back FROM batches WHERE first_version <= ? ORDER BY first_version DESC LIMIT 1)",
             version)
      .next(commit.run, commit.time, commit.stamp, commit.position, commit.is_rolled_back);
  return commit;
}

VersionId Records::first_after(FeedKey feed, RunId run) {
  return database_
      .find<VersionId>("SELECT min(first_version) FROM batches WHERE feed = ? AND run > ?", feed, run)
      .value_or(std::numeric_limits<VersionId>::max());
}

std::int64_t Records::last_position(std::string_view feed) {
  return database_
      .find<std::int64_t>(
          "SELECT max(position) FROM batches JOIN feeds USING (feed) WHERE name = ? AND NOT is_touch", feed)
      .value_or(0);
}

}  // namespace pricefeed
