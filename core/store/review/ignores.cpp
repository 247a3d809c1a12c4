#include "store/review/ignores.hpp"

#include "base/text/text.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

// clang-format off
#define IGNORES_ID(id) "scope = 0 AND value = " id
#define IGNORES_BRAND(brand) "scope = 1 AND value = " brand
#define IGNORES_CATEGORY(category) "scope = 2 AND instr(" category ", value) = 1"
#define IS_IGNORED(feed, id, brand, category) \
  "(EXISTS (SELECT 1 FROM ignores i WHERE i.feed = " feed " AND " IGNORES_ID(id) ")" \
  " OR EXISTS (SELECT 1 FROM ignores i WHERE i.feed = " feed " AND " IGNORES_BRAND(brand) ")" \
  " OR EXISTS (SELECT 1 FROM ignores i WHERE i.feed = " feed " AND " IGNORES_CATEGORY(category) "))"
#define SELECT_IGNORES "SELECT scope, written, who, note, time FROM ignores WHERE feed = ?1"
// clang-format on

std::string comparable(Ignore::Scope scope, std::string_view value) {
  return scope == Ignore::Scope::offer ? std::string(value)
         : scope == Ignore::Scope::brand
             ? folded(value)
             : joined(split(value, ">/|"), "", [](std::string_view level) { return folded(level) + "/"; });
}

static std::vector<Ignore> ignores_in(Rows rows) {
  std::vector<Ignore> ignores;
  for (Ignore one; rows.next(one.scope, one.value, one.by.who, one.by.note, one.time);) {
    ignores.push_back(one);
  }
  return ignores;
}

std::vector<Ignore> Ignores::all(FeedKey feed) {
  return ignores_in(database_.query(SELECT_IGNORES, feed));
}

std::vector<Ignore> Ignores::covering(FeedKey feed, const Offer& offer) {
  const std::string brand = comparable(Ignore::Scope::brand, offer.brand);
  const std::string category = comparable(Ignore::Scope::category, offer.category);
  return ignores_in(database_.query(
      SELECT_IGNORES " AND (" IGNORES_ID("?2") " OR " IGNORES_BRAND("?3") " OR " IGNORES_CATEGORY("?4") ")",
      feed, offer.id, brand, category));
}

bool Ignores::covers(FeedKey feed, std::string_view id, std::string_view brand, std::string_view category) {
  return database_.find<int>("SELECT " IS_IGNORED("?1", "?2", "?3", "?4"), feed, id, brand, category) == 1;
}

bool Ignores::covers(FeedKey feed, const Offer& offer) {
  return covers(feed, offer.id, comparable(Ignore::Scope::brand, offer.brand),
                comparable(Ignore::Scope::category, offer.category));
}

void Ignores::put(FeedKey feed, const Ignore& ignore) {
  database_.execute("INSERT OR REPLACE INTO ignores VALUES (?, ?, ?, ?, ?, ?, ?)", feed, ignore.scope,
                    comparable(ignore.scope, ignore.value), ignore.value, ignore.by.who, ignore.by.note,
                    ignore.time);
  update_queue(feed, ignore);
}

bool Ignores::remove(FeedKey feed, const Ignore& ignore) {
  const int removed = database_.execute("DELETE FROM ignores WHERE feed = ? AND scope = ? AND value = ?",
                                        feed, ignore.scope, comparable(ignore.scope, ignore.value));
  update_queue(feed, ignore);
  return removed > 0;
}

void Ignores::update_queue(FeedKey feed, const Ignore& changed) {
#define SET_IGNORED                                                                \
  "UPDATE review_queue AS q SET is_ignored = " IS_IGNORED("?1", "q.id", "q.brand", \
                                                          "q.category") " WHERE feed = ?1 AND "
  database_.execute(changed.scope == Ignore::Scope::offer   ? SET_IGNORED "id = ?2"
                    : changed.scope == Ignore::Scope::brand ? SET_IGNORED "brand = ?2"
                                                            : SET_IGNORED "instr(category, ?2) = 1",
                    feed, comparable(changed.scope, changed.value));
}

}  // namespace pricefeed
