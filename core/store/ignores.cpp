#include "store/ignores.hpp"

#include "store/sqlite/database.hpp"
#include "text/text.hpp"

namespace pricefeed {

// clang-format off
#define IS_IGNORED(feed, id, brand, category) \
  "(EXISTS (SELECT 1 FROM ignores i WHERE i.feed = " feed " AND scope = 0 AND value = " id ")" \
  " OR EXISTS (SELECT 1 FROM ignores i WHERE i.feed = " feed " AND scope = 1 AND value = " brand ")" \
  " OR EXISTS (SELECT 1 FROM ignores i WHERE i.feed = " feed " AND scope = 2 AND instr(" category ", value) = 1))"
// clang-format on

std::string comparable(Ignore::Scope scope, std::string_view value) {
  return scope == Ignore::Scope::offer ? std::string(value)
         : scope == Ignore::Scope::brand
             ? folded(value)
             : joined(split(value, ">/|"), "", [](std::string_view level) { return folded(level) + "/"; });
}

std::vector<Ignore> Ignores::all(FeedKey feed) {
  std::vector<Ignore> ignores;
  Rows rows = database_.query("SELECT scope, written, who, note, time FROM ignores WHERE feed = ?", feed);
  for (Ignore one; rows.next(one.scope, one.value, one.by.who, one.by.note, one.time);) {
    ignores.push_back(one);
  }
  return ignores;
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
