#pragma once

#include <limits>

#include "settings/edits.hpp"
#include "store/queries.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {

/// What has been set in the console. Each edit is an entry in the log of overrides, and none is ever deleted.
class ShopEdits : Queries {
 public:
  using Queries::Queries;

  void add(std::int64_t entry, const SettingChanges& changes);
  SettingChanges changes_of(std::int64_t entry);
  /// The values in force before that entry.
  Edits of(FeedKey feed, std::int64_t before = std::numeric_limits<std::int64_t>::max());
  /// Those of all shops that have any.
  std::map<std::string, Edits> all();
  /// The feed's entries, the newest first.
  std::vector<Override> log(FeedKey feed, std::int64_t most, std::int64_t offset = 0);

  // An address may hold a key, and the site's user reads the database. So addresses are in private files, and
  // only a backup has them in itself.
  /// Moves them out of a database that was upgraded or restored, inside a transaction.
  void hide_addresses();
  static void reveal_addresses(const StateFolder& folder, Database& backup);

 private:
  std::string hidden(const std::string& key, const std::string& toml);
};

}  // namespace pricefeed
