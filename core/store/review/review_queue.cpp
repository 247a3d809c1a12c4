#include "store/review/review_queue.hpp"

#include <random>

#include <fmt/core.h>

#include "base/json/json.hpp"
#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

void ReviewQueue::for_each_article(FeedKey shop, const std::function<bool(Hash)>& visit) {
  Rows rows = database_.query(R"(
    SELECT article FROM review_queue INDEXED BY review_queue_by_promise
    WHERE NOT is_ignored AND promise IS NOT NULL AND ? IN (0, feed) ORDER BY promise DESC, shop, id)",
                              shop);
  for (Hash article = 0; rows.next(article) && visit(article);) {
  }
}

static std::vector<RankedOffer> ranked_offers_in(Rows&& rows) {
  std::vector<RankedOffer> offers;
  std::string_view suggestions;
  for (RankedOffer offer; rows.next(offer.feed, offer.id, offer.promise, offer.article, suggestions);) {
    offers.push_back(offer);
    for (const Json list = Json::parse(suggestions); const Json& one : list.items) {
      offers.back().suggestions.push_back(
          {one.items.at(0).text, static_cast<float>(parse_integer(one.items.at(1).text).value()) / 1000,
           one.items.at(2).text});
    }
  }
  return offers;
}

#define SELECT_RANKED "SELECT feed, id, promise, article, suggestions FROM review_queue "

std::vector<RankedOffer> ReviewQueue::offers_of(Hash article, FeedKey shop, std::int64_t most) {
  return ranked_offers_in(database_.query(SELECT_RANKED R"(INDEXED BY review_queue_by_article
    WHERE NOT is_ignored AND article = ? AND ? IN (0, feed) ORDER BY promise DESC, shop, id LIMIT ?)",
                                          article, shop, most));
}

std::vector<RankedOffer> ReviewQueue::find(const OfferName& offer) {
  return ranked_offers_in(
      database_.query(SELECT_RANKED "WHERE feed = ? AND id = ? AND promise IS NOT NULL AND NOT is_ignored",
                      offer.feed, offer.id));
}

std::vector<RankedOffer> ReviewQueue::promising(FeedKey shop, float promise) {
  return ranked_offers_in(database_.query(
      SELECT_RANKED "WHERE NOT is_ignored AND promise >= ? AND ? IN (0, feed) ORDER BY shop, id", promise,
      shop));
}

std::int64_t ReviewQueue::count_ignored(FeedKey shop) {
  return database_.count(
      "SELECT count(*) FROM review_queue INDEXED BY review_queue_ignored WHERE is_ignored AND ? IN (0, "
      "feed)",
      shop);
}

std::int64_t ReviewQueue::count_never_ranked(FeedKey shop) {
  return database_.count(
      "SELECT count(*) FROM review_queue INDEXED BY review_queue_due WHERE due AND promise IS NULL "
      "AND ? IN (0, feed)",
      shop);
}

std::int64_t ReviewQueue::count_under(FeedKey shop, const Ignore& ignore) {
  return database_.count(
      "SELECT count(*) FROM review_queue WHERE feed = ?1 AND NOT is_ignored AND iif(?2, brand = ?3, "
      "instr(category, ?3) = 1)",
      shop, ignore.scope == Ignore::Scope::brand, comparable(ignore.scope, ignore.value));
}

std::vector<MatchKey> ReviewQueue::shared_gtins(FeedKey shop, std::int64_t offset, std::int64_t most) {
  return database_.all<MatchKey>(R"(
    SELECT gtin_key FROM review_queue INDEXED BY review_queue_by_gtin WHERE NOT is_ignored AND gtin_key <> 0
    GROUP BY gtin_key HAVING min(feed) < max(feed) AND max(? IN (0, feed))
    ORDER BY count(DISTINCT feed) DESC, gtin_key LIMIT ? OFFSET ?)",
                                 shop, most, offset);
}

std::vector<DueOffer> ReviewQueue::due(FeedKey shop, std::size_t most) {
  return database_
      .query(
          "SELECT feed, id, due FROM review_queue INDEXED BY review_queue_due WHERE due AND ? IN (0, feed) "
          "LIMIT "
          "?",
          shop, most)
      .all<DueOffer>(&DueOffer::feed, &DueOffer::id, &DueOffer::request);
}

DueOffer ReviewQueue::mark_due(const OfferName& offer, bool is_unmatched) {
  static thread_local std::minstd_rand requests(std::random_device{}());
  DueOffer due{offer, static_cast<std::int64_t>(requests())};
  database_.execute(is_unmatched ? R"(
      INSERT INTO review_queue (feed, id, shop, due, is_ignored) SELECT feed, ?2, name, ?3, 0 FROM feeds WHERE feed = ?1
      ON CONFLICT DO UPDATE SET due = ?3)"
                                 : "UPDATE review_queue SET due = ?3 WHERE feed = ?1 AND id = ?2",
                    offer.feed, offer.id, due.request);
  return due;
}

void ReviewQueue::save(const DueOffer& due, const std::optional<RankedOffer>& offer) {
  if (!offer) {
    database_.execute("DELETE FROM review_queue WHERE feed = ? AND id = ? AND due = ?", due.feed, due.id,
                      due.request);
    return;
  }
  const std::string suggestions = json_list(offer->suggestions, [](const SuggestedProduct& one) {
    return fmt::format("[{},{:.0f},{}]", json_string(one.id), 1000 * one.confidence,
                       json_string(one.evidence));
  });
  database_.execute(R"(
      UPDATE review_queue SET (due, is_ignored, promise, article, gtin_key, brand, category, suggestions) = (0, ?, ?, ?, ?, ?, ?, ?)
      WHERE feed = ? AND id = ? AND due = ?)",
                    Ignores(store_).covers(due.feed, due.id, offer->brand, offer->category), offer->promise,
                    offer->article, offer->missing_gtin, offer->brand, offer->category, suggestions, due.feed,
                    due.id, due.request);
}

}  // namespace pricefeed
