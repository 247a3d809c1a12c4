#include "store/shop_edits.hpp"

#include "store/sqlite/database.hpp"

namespace pricefeed {

void ShopEdits::add(std::int64_t entry, const SettingChanges& changes) {
  for (const auto& [key, toml] : changes) {
    database_.execute("INSERT INTO shop_edits SELECT feed, entry, ?, ? FROM overrides WHERE entry = ?", key,
                      toml, entry);
  }
}

SettingChanges ShopEdits::changes_of(std::int64_t entry) {
  SettingChanges changes;
  Rows rows = database_.query(
      "SELECT key, toml FROM overrides JOIN shop_edits USING (feed, entry) WHERE entry = ?", entry);
  for (std::pair<std::string, std::string> change; rows.next(change.first, change.second);) {
    changes.insert(change);
  }
  return changes;
}

Edits ShopEdits::of(FeedKey feed, std::int64_t before) {
  Edits edits;
  Rows rows = database_.query(
      "SELECT key, toml, who, time FROM shop_edits CROSS JOIN overrides USING (feed, entry) WHERE feed = ? "
      "AND entry < ? ORDER BY entry",
      feed, before);
  std::string key;
  for (EditedValue value; rows.next(key, value.toml, value.who, value.time);) {
    edits[key] = value;
  }
  std::erase_if(edits, [](const auto& edit) { return edit.second.toml.empty(); });
  return edits;
}

std::map<std::string, Edits> ShopEdits::all() {
  std::map<std::string, Edits> by_shop;
  for (const FeedKey feed : database_.all<FeedKey>("SELECT DISTINCT feed FROM shop_edits")) {
    by_shop[database_.find<std::string>("SELECT name FROM feeds WHERE feed = ?", feed).value()] = of(feed);
  }
  return by_shop;
}

std::vector<Override> ShopEdits::log(FeedKey feed, std::int64_t most, std::int64_t offset) {
  std::vector<Override> entries;
  Rows rows = database_.query(R"(
      SELECT entry, who, note, time FROM overrides WHERE entry IN (SELECT entry FROM shop_edits WHERE feed = ?)
      ORDER BY entry DESC LIMIT ? OFFSET ?)",
                              feed, most, offset);
  for (Override entry{Action::edit}; rows.next(entry.number, entry.by.who, entry.by.note, entry.time);) {
    entries.push_back(entry);
  }
  return entries;
}

}  // namespace pricefeed
