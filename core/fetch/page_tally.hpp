#pragma once

#include <map>
#include <unordered_set>

#include "feed/read/envelope.hpp"
#include "feed/read/layout.hpp"
#include "fetch/remote_server.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

/// What one page holds.
struct PageContent {
  std::vector<Hash> records{};  ///< The hash of each.
  Envelope envelope{};
  bool is_blank = false;  ///< It has no text, or only `{}`.
};

/// Counts the records of a feed's pages, and holds them against the totals that the pages state. Failures are
/// Refusals.
class PageTally {
 public:
  explicit PageTally(const ShopSettings& shop) : shop_(shop) {}

  /// Reads a page as the first one is laid out. It must not report a failure, and if it has no records it has
  /// to look like the end of the list.
  PageContent read(const File& page, const std::string& charset);

  /// Whether an earlier page had one of these records, or had all of them.
  bool knows_any_of(const PageContent& page) const;
  bool knows_all_of(const PageContent& page) const;

  void add(const PageContent& page, const Response& response);

  /// Whether a total was stated, and the pages so far add up to it.
  bool is_known_to_be_whole() const { return has_total() && disagreement().empty(); }

  /// In words; empty when the pages agree with all that was stated.
  std::string disagreement() const;

 private:
  struct Statement {
    bool counts_pages = false;
    std::int64_t least = INT64_MAX;
    std::int64_t most = 0;
    bool may_count_its_page = true;  ///< It has always been the number of records in its own page.
  };

  bool has_total() const;
  bool is_ignored(const std::string& name) const;
  void check_is_end(const FeedText& text, const Envelope& envelope) const;

  const ShopSettings& shop_;
  std::optional<Layout> layout_;
  std::unordered_set<Hash> known_;
  std::int64_t records_ = 0;
  std::int64_t pages_ = 0;
  std::map<std::string, Statement> statements_;
  bool has_room_left_ = false;  ///< A page has had fewer records than it says that a page can hold.
};

}  // namespace pricefeed
