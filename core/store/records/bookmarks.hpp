#pragma once

#include <map>
#include <optional>

#include "base/memory/hash.hpp"
#include "store/queries.hpp"

namespace pricefeed {

struct Bookmark {
  Hash stamp = 0;  ///< Of the settings and the program that the work was done with.
  Position position = 0;

  bool operator==(const Bookmark&) const = default;
};

/// How far in the change stream one kind of follow-up work has come for each feed.
class Bookmarks : Queries {
 public:
  enum class Work : std::uint8_t {
    title_matches = 0,
    review = 1,
    growth = 2,
    grouping = 3,
    families = 4
  };  ///< The numbers are stored.

  static constexpr FeedKey whole_site = 0;

  Bookmarks(Store& store, Work work) : Queries(store), work_(work) {}

  std::optional<Bookmark> of(FeedKey feed);
  std::map<FeedKey, Bookmark> all();

  /// Nothing removes the feed's bookmark.
  void set(FeedKey feed, std::optional<Bookmark> bookmark);

  /// Leaves a bookmark that is no longer as it was `read`, since an import has set it back.
  void advance(FeedKey feed, std::optional<Bookmark> read, std::optional<Bookmark> reached) {
    if (of(feed) == read) {
      set(feed, reached);
    }
  }

 private:
  Work work_;
};

}  // namespace pricefeed
