#include "store/catalog/decisions.hpp"

#include "store/sqlite/database.hpp"

#define SELECT_DECISIONS                                                                                   \
  "SELECT id, product_id, is_pin, who, note, time, brand, title, mpn, gtin_key, part_key, lapse, is_bulk " \
  "FROM "                                                                                                  \
  "decisions "

namespace pricefeed {

namespace {

std::vector<Decision> decisions_in(Rows&& rows) {
  std::vector<Decision> decisions;
  Decision one;
  Article& article = one.article;
  while (rows.next(one.offer, one.product, one.is_pin, one.by.who, one.by.note, one.time, article.brand,
                   article.title, article.mpn, article.keys.gtin, article.keys.part, one.lapse,
                   one.is_bulk)) {
    decisions.push_back(one);
  }
  return decisions;
}

}  // namespace

bool Decisions::has_any(FeedKey feed) {
  return database_.exists("SELECT 1 FROM decisions WHERE feed = ?", feed);
}

bool Decisions::has_any_about(std::string_view product) {
  return database_.exists("SELECT 1 FROM decisions WHERE product_id = ?", product);
}

std::vector<Decision> Decisions::of(FeedKey feed, std::string_view offer) {
  return decisions_in(database_.query(SELECT_DECISIONS "WHERE feed = ? AND id = ?", feed, offer));
}

std::vector<Decision> Decisions::all(FeedKey feed) {
  return decisions_in(database_.query(SELECT_DECISIONS "WHERE feed = ? ORDER BY id, product_id", feed));
}

void Decisions::put(FeedKey feed, const Decision& decision) {
  const Article& article = decision.article;
  database_.execute("DELETE FROM decisions WHERE feed = ? AND id = ? AND (product_id = ? OR is_pin AND ?)",
                    feed, decision.offer, decision.product, decision.is_pin);
  database_.execute("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", feed,
                    decision.offer, decision.product, decision.is_pin, decision.by.who, decision.by.note,
                    decision.time, article.brand, article.title, article.mpn, article.keys.gtin,
                    article.keys.part, decision.lapse, decision.is_bulk);
}

int Decisions::remove(FeedKey feed, std::string_view offer, std::string_view product) {
  return database_.execute(
      "DELETE FROM decisions WHERE feed = ? AND id = ? AND product_id = coalesce(?, product_id)", feed, offer,
      product);
}

void Decisions::lapse_pin_of(FeedKey feed, std::string_view offer, std::string_view why) {
  database_.execute("UPDATE decisions SET lapse = ? WHERE feed = ? AND id = ? AND is_pin AND lapse IS NULL",
                    why, feed, offer);
}

void Decisions::lapse_pins_to(std::string_view product, std::string_view why) {
  database_.execute("UPDATE decisions SET lapse = ? WHERE product_id = ? AND is_pin AND lapse IS NULL", why,
                    product);
}

std::vector<MatchKey> Decisions::gtins_pinned_to(std::string_view product) {
  return database_.all<MatchKey>(
      "SELECT gtin_key FROM decisions JOIN feeds USING (feed) WHERE product_id = ? AND name = 'catalog' AND "
      "lapse IS NULL",
      product);
}

// A forbidden match also stays with the old product, which may come back.
void Decisions::hand_over(std::string_view product, std::string_view successor) {
  for (const char* sql :
       {"UPDATE OR IGNORE decisions SET product_id = ?2 WHERE product_id = ?1 AND is_pin",
        "INSERT OR IGNORE INTO decisions SELECT feed, id, ?2, is_pin, who, note, time, brand, title, mpn, "
        "gtin_key, part_key, lapse, is_bulk FROM decisions WHERE product_id = ?1 AND NOT is_pin"}) {
    database_.execute(sql, product, successor);
  }
}

}  // namespace pricefeed
