#include "store/records/bookmarks.hpp"

#include "store/sqlite/database.hpp"

namespace pricefeed {

std::optional<Bookmark> Bookmarks::of(FeedKey feed) {
  Bookmark found;
  return database_.query("SELECT stamp, position FROM bookmarks WHERE work = ? AND feed = ?", work_, feed)
                 .next(found.stamp, found.position)
             ? std::optional(found)
             : std::nullopt;
}

std::map<FeedKey, Bookmark> Bookmarks::all() {
  std::map<FeedKey, Bookmark> found;
  Rows rows = database_.query("SELECT feed, stamp, position FROM bookmarks WHERE work = ?", work_);
  for (std::pair<FeedKey, Bookmark> one; rows.next(one.first, one.second.stamp, one.second.position);) {
    found.insert(one);
  }
  return found;
}

void Bookmarks::set(FeedKey feed, std::optional<Bookmark> bookmark) {
  bookmark ? database_.execute("INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?, ?)", work_, feed,
                               bookmark->stamp, bookmark->position)
           : database_.execute("DELETE FROM bookmarks WHERE work = ? AND feed = ?", work_, feed);
}

}  // namespace pricefeed
