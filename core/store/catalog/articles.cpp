#include "store/catalog/articles.hpp"

#include "base/text/text.hpp"
#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

void StoredArticles::for_each_change(Position after, const std::function<bool(const ArticleChange&)>& visit,
                                     const std::set<FeedKey>& with_prices) {
  bool goes_on = true;
  for (auto batch = Stream(store_).batch_from(std::nullopt, after + 1); batch && goes_on;
       batch = Stream(store_).batch_from(std::nullopt, batch->position + 1)) {
    MatchKey former_gtin = 0;
    const Records::VisitHead visit_head = [&](const Head& head) {
      goes_on = goes_on && visit({batch->feed, head, !batch->is_touch, former_gtin});
    };
    if (database_.find<int>("SELECT is_free FROM feeds WHERE feed = ?", batch->feed) == 1) {
      continue;
    }
    // A feed's first batch has all its records, and its heads are quicker to read than its versions.
    if (!database_.exists("SELECT 1 FROM batches WHERE feed = ? AND position < ?", batch->feed,
                          batch->position)) {
      store_.records().for_each_head(batch->feed, visit_head);
      continue;
    }
    Rows rows =
        batch->is_touch
            ? database_.query("SELECT id, 0 FROM touches CROSS JOIN versions USING (version) WHERE batch = ?",
                              batch->id)
            : database_.query(R"(
      SELECT id, (SELECT CAST(t.gtin AS INTEGER) FROM versions p CROSS JOIN versions t ON t.version = coalesce(p.texts_in, p.version)
        WHERE p.version = v.previous)
      FROM versions v WHERE version >= ? AND version < ? AND (texts_in IS NULL OR ?))",
                              batch->first, batch->end, with_prices.contains(batch->feed));
    for (std::string_view id; goes_on && rows.next(id, former_gtin);) {
      if (const auto head = store_.records().head(batch->feed, id)) {
        visit_head(*head);
      }
    }
  }
}

void StoredArticles::for_each_peer(std::string_view product,
                                   const std::function<void(const PeerOffer&)>& visit) {
  Rows rows = database_.query(R"(
    SELECT record, brand, title, mpn, currency, condition, price_e4 FROM private_offers WHERE record IN (
      SELECT record FROM records r CROSS JOIN feeds USING (feed) CROSS JOIN heads USING (record)
      WHERE r.shelf IN shelves AND product_id = ? AND match_kind NOT IN (8, 12, 13, 16) AND digest IS NOT NULL ORDER BY name, id LIMIT 20)
    ORDER BY shop, id)",
                              product);
  RecordNumber record = 0;
  Offer offer;
  for (PeerOffer peer; rows.next(record, peer.article.brand, peer.article.title, peer.article.mpn,
                                 offer.currency, offer.condition, peer.price);) {
    peer.feed = feed_of(record);
    peer.basis = Terms::of(offer).basis;
    visit(peer);
  }
}

void StoredArticles::for_each_unknown(const std::function<void(FeedKey, MatchKey, VersionId)>& visit) {
  MatchKey gtin = 0;
  VersionId version = 0;
  for (const FeedState& feed : store_.feeds().all()) {
    database_.scan(R"(
      SELECT 1 FROM records INDEXED BY records_by_id CROSS JOIN heads USING (record)
      WHERE feed = ? AND match_kind IN (3, 8, 13) AND gtin IS NOT NULL AND digest IS NOT NULL AND emit(?, gtin, version))",
                   std::tie(gtin, version), [&] { visit(feed.key, gtin, version); }, feed.key);
  }
}

void StoredArticles::for_each_loose(FeedKey feed, const std::function<void(const LooseOffer&)>& visit) {
  Rows rows = database_.query(R"(
    SELECT record, t.version, h.id, match_kind, product_id, h.gtin, t.brand, t.title, t.mpn, t.content, t.content_unit, t.pack_count,
      t.variant, v.price, v.currency, v.condition
    FROM private_heads h CROSS JOIN versions v USING (version) CROSS JOIN versions t ON t.version = coalesce(v.texts_in, v.version)
    WHERE record > ? AND record < ? AND digest IS NOT NULL AND (product_id IS NULL
      OR EXISTS (SELECT 1 FROM made_products m WHERE m.product_id = h.product_id)))",
                              records_of(feed), records_of(feed + 1));
  LooseOffer loose;
  Article& article = loose.article;
  Offer offer;
  while (rows.next(loose.record, loose.texts, loose.id, loose.match, loose.product, offer.gtin, article.brand,
                   article.title, article.mpn, article.content.amount_e6, article.content.unit,
                   article.content.count, loose.variant, offer.price, offer.currency, offer.condition)) {
    article.keys.gtin = parse_integer(offer.gtin).value_or(0);
    loose.terms = Terms::of(offer);
    visit(loose);
  }
}

bool StoredArticles::has_offers_to_group(FeedKey feed) {
  return database_.exists(R"(
    SELECT 1 FROM private_heads WHERE record > ? AND record < ? AND digest IS NOT NULL AND (+product_id IS NULL OR match_kind IN (13, 16)))",
                          records_of(feed), records_of(feed + 1));
}

bool StoredArticles::load(VersionId version, Article& article, std::string* category) {
  std::string unwanted;
  return database_
      .query(
          "SELECT t.brand, t.title, t.mpn, t.content, t.content_unit, t.pack_count, t.category FROM versions "
          "v CROSS JOIN versions t ON t.version = "
          "coalesce(v.texts_in, v.version) WHERE v.version = ? AND NOT v.deleted",
          version)
      .next(article.brand, article.title, article.mpn, article.content.amount_e6, article.content.unit,
            article.content.count, category != nullptr ? *category : unwanted);
}

}  // namespace pricefeed
