#include "store/operator/shop_edits.hpp"

#include <unistd.h>

#include "base/os/output_file.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// What an edit's value stands for. An address whose file this user cannot read counts as not set.
static std::string revealed(const StateFolder& folder, const std::string& stored) {
  const auto file = folder.addresses_folder() / stored;
  return !stored.starts_with('@') ? stored : ::access(file.c_str(), R_OK) == 0 ? read_file(file) : "";
}

/// What is stored for an edit's value. An address goes into a private file.
std::string ShopEdits::hidden(const std::string& key, const std::string& toml) {
  if (key != "url" || toml.empty() || toml.starts_with('@')) {
    return toml;
  }
  std::string name = database_.find<std::string>("SELECT '@' || hex(randomblob(12))").value();
  OutputFile file(StateFolder::make_private(store_.folder().addresses_folder()) / name, 0600);
  file.append(toml);
  file.commit();
  return name;
}

void ShopEdits::add(std::int64_t entry, const SettingChanges& changes) {
  for (const auto& [key, toml] : changes) {
    database_.execute(
        "INSERT OR REPLACE INTO shop_edits SELECT feed, entry, ?, ? FROM overrides WHERE entry = ?", key,
        hidden(key, toml), entry);
  }
}

// The table is written anew, since its pages may have stale copies of its rows.
void ShopEdits::hide_addresses() {
  database_.run_script(
      "PRAGMA secure_delete = ON; CREATE TEMP TABLE edits AS SELECT * FROM shop_edits; DELETE FROM "
      "shop_edits");
  for (const std::string& toml :
       database_.all<std::string>("SELECT DISTINCT toml FROM edits WHERE key = 'url'")) {
    database_.execute("UPDATE edits SET toml = ? WHERE key = 'url' AND toml = ?", hidden("url", toml), toml);
  }
  database_.run_script(
      "INSERT INTO shop_edits SELECT * FROM edits; DROP TABLE edits; PRAGMA secure_delete = OFF");
}

void ShopEdits::reveal_addresses(const StateFolder& folder, Database& backup) {
  for (const std::string& name :
       backup.all<std::string>("SELECT DISTINCT toml FROM shop_edits WHERE key = 'url' AND toml LIKE '@%'")) {
    backup.execute("UPDATE shop_edits SET toml = ? WHERE toml = ?",
                   read_file(folder.addresses_folder() / name), name);
  }
}

SettingChanges ShopEdits::changes_of(std::int64_t entry) {
  SettingChanges changes;
  Rows rows = database_.query(
      "SELECT key, toml FROM overrides JOIN shop_edits USING (feed, entry) WHERE entry = ?", entry);
  for (std::pair<std::string, std::string> change; rows.next(change.first, change.second);) {
    changes[change.first] = revealed(store_.folder(), change.second);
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
    value.toml = revealed(store_.folder(), value.toml);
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
      SELECT entry, who, note, time, detail FROM overrides WHERE entry IN (SELECT entry FROM shop_edits WHERE feed = ?)
      ORDER BY entry DESC LIMIT ? OFFSET ?)",
                              feed, most, offset);
  for (Override entry{Action::edit};
       rows.next(entry.number, entry.by.who, entry.by.note, entry.time, entry.detail);) {
    entries.push_back(entry);
  }
  return entries;
}

}  // namespace pricefeed
