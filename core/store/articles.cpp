#include "store/articles.hpp"

#include "store/sqlite/database.hpp"
#include "store/sqlite/online_offers.hpp"
#include "store/store.hpp"
#include "store/stream.hpp"

namespace pricefeed {

void StoredArticles::for_each_change(Position after, const std::function<bool(const ArticleChange&)>& visit,
                                     const std::set<FeedKey>& with_prices) {
  bool goes_on = true;
  for (auto batch = Stream(store_).batch_from(std::nullopt, after + 1); batch && goes_on;
       batch = Stream(store_).batch_from(std::nullopt, batch->position + 1)) {
    const Records::VisitHead visit_head = [&](const Head& head) {
      goes_on = goes_on && visit({batch->feed, head, !batch->is_touch});
    };
    if (database_.find<int>("SELECT is_free FROM feeds WHERE feed = ?", batch->feed) == 1) {
      continue;
    }
    // A feed's first batch has all its records, and its heads are quicker to read than its versions.
    if (!database_.find<int>("SELECT 1 FROM batches WHERE feed = ? AND position < ?", batch->feed,
                             batch->position)) {
      store_.records().for_each_head(batch->feed, visit_head);
      continue;
    }
    Rows rows =
        batch->is_touch
            ? database_.query("SELECT id FROM touches CROSS JOIN versions USING (version) WHERE batch = ?",
                              batch->id)
            : database_.query(
                  "SELECT id FROM versions WHERE version >= ? AND version < ? AND (texts_in IS NULL OR ?)",
                  batch->first, batch->end, with_prices.contains(batch->feed));
    for (std::string_view id; goes_on && rows.next(id);) {
      store_.records().visit_head(batch->feed, id, visit_head);
    }
  }
}

void StoredArticles::for_each_peer(std::string_view product, Time now,
                                   const std::function<void(const PeerOffer&)>& visit) {
  Rows rows =
      database_.query("SELECT feed, brand, title, mpn, currency, condition, price_e4 FROM " ONLINE_OFFERS(
                          "?1") "WHERE product_id = ?2 AND match_kind NOT IN (8, 12) LIMIT 20",
                      now, product);
  std::string_view currency;
  std::string_view condition;
  for (PeerOffer peer; rows.next(peer.feed, peer.article.brand, peer.article.title, peer.article.mpn,
                                 currency, condition, peer.price);) {
    peer.basis = basis_of(currency, condition);
    visit(peer);
  }
}

void StoredArticles::for_each_unknown(const std::function<void(FeedKey, MatchKey, VersionId)>& visit) {
  FeedKey feed = 0;
  MatchKey gtin = 0;
  VersionId version = 0;
  database_.scan("SELECT 1 FROM " COMMITTED_FEEDS
                 " CROSS JOIN heads USING (feed) WHERE name <> 'catalog' AND NOT is_free AND match_kind IN "
                 "(3, 8) AND gtin_key <> 0 AND digest IS NOT NULL AND emit(?, feed, gtin_key, version)",
                 std::tie(feed, gtin, version), [&] { visit(feed, gtin, version); });
}

bool StoredArticles::load(VersionId version, Article& article, std::string* category) {
  std::string unwanted;
  return database_
      .query(
          "SELECT t.brand, t.title, t.mpn, t.category FROM versions v CROSS JOIN versions t ON t.version = "
          "coalesce(v.texts_in, v.version) WHERE v.version = ? AND NOT v.deleted",
          version)
      .next(article.brand, article.title, article.mpn, category != nullptr ? *category : unwanted);
}

}  // namespace pricefeed
