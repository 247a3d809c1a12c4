#include "store/operator/overrides.hpp"

#include <algorithm>

#include "store/sqlite/database.hpp"

#define SELECT_OVERRIDES "SELECT action, who, note, time, offer, detail, until, run, entry FROM overrides o "

namespace pricefeed {
namespace {

std::vector<Override> overrides_in(Rows&& rows) {
  std::vector<Override> entries;
  std::string_view action;
  for (Override entry; rows.next(action, entry.by.who, entry.by.note, entry.time, entry.offer, entry.detail,
                                 entry.until, entry.run, entry.number);) {
    entry.action = static_cast<Action>(std::ranges::find(action_names, action) - action_names.begin());
    entries.push_back(entry);
  }
  return entries;
}

}  // namespace

std::int64_t Overrides::add(FeedKey feed, const Override& entry) {
  return database_.insert("INSERT INTO overrides VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", feed,
                          name_of(entry.action), entry.by.who, entry.by.note, entry.time, entry.offer,
                          entry.detail, entry.until, entry.run);
}

std::vector<Override> Overrides::recent(FeedKey feed, std::optional<std::string_view> offer,
                                        std::int64_t most, std::int64_t offset) {
  return overrides_in(database_.query(SELECT_OVERRIDES
                                      "WHERE feed = ?1 AND (?2 IS NULL OR offer IS NULL OR offer = ?2) "
                                      "ORDER BY entry DESC LIMIT ?3 OFFSET ?4",
                                      feed, offer, most, offset));
}

std::vector<Override> Overrides::waivers(FeedKey feed, Time now) {
  return overrides_in(database_.query(SELECT_OVERRIDES R"(
      WHERE feed = ?1 AND action = 'waive' AND until > ?2 AND NOT EXISTS (
        SELECT 1 FROM overrides WHERE feed = ?1 AND action = 'waive' AND detail = o.detail AND entry > o.entry)
      ORDER BY entry)",
                                      feed, now));
}

bool Overrides::set_blocked(FeedKey feed, std::string_view offer, bool blocked) {
  return database_.execute(blocked ? "INSERT OR IGNORE INTO blocks VALUES (?, ?)"
                                   : "DELETE FROM blocks WHERE feed = ? AND id = ?",
                           feed, offer) > 0;
}

bool Overrides::is_blocked(FeedKey feed, std::string_view offer) {
  return database_.exists("SELECT 1 FROM blocks WHERE feed = ? AND id = ?", feed, offer);
}

std::vector<std::string> Overrides::blocked_ids(FeedKey feed) {
  return database_.all<std::string>("SELECT id FROM blocks WHERE feed = ? ORDER BY id", feed);
}

std::int64_t Overrides::last_number() {
  return database_.count("SELECT coalesce(max(entry), 0) FROM overrides");
}

std::vector<Override> Overrides::after(std::int64_t number, FeedKey feed, std::string_view offer) {
  return overrides_in(database_.query(SELECT_OVERRIDES
                                      "WHERE feed = ? AND entry > ? AND offer IS ? ORDER BY entry DESC",
                                      feed, number, offer));
}

}  // namespace pricefeed
