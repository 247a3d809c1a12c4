#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory/large_array.hpp"
#include "base/memory/text_pool.hpp"
#include "model/head.hpp"
#include "model/span.hpp"

namespace pricefeed {

using BatchId = std::int64_t;  ///< Zero is no batch.

/// A record whose head may change. Its maker says what is new about it, `place` works out where that puts it,
/// and the commit stores the result. An import holds a million of these.
struct Placement {
  // What the record is. Unless it has a new version, `place` reads these from the store.
  RecordNumber record = 0;
  TextPool::Ref id{};
  VersionId version = 0;
  Hash digest = 0;
  MatchKeys keys{};
  Terms terms{};
  ShortTime lingers_until{never};
  std::uint32_t line = 0;  ///< With `part`, where the feed has it.

  // Where it is placed.
  TextPool::Ref product{};  ///< A removed offer keeps its last one.
  SpanId last_span = 0;     ///< The newest of its stored spans that stays.
  [[no_unique_address]] Trial trial{};
  MatchKind match = MatchKind::no_key;
  Offline offline{};

  // How it stood before.
  Offline was_offline{};
  Presence was = Presence::absent;

  // What else its maker knows.
  std::uint16_t part = 0;
  std::uint8_t gtin_digits = 0;
  Prices released : 2 = Prices::none;  ///< The operator calls these right.
  bool is_removed : 1 = false;
  bool has_new_version : 1 = false;
  bool has_new_grace : 1 = false;  ///< `lingers_until` replaces what is stored.
  bool is_repriced : 1 = false;
  bool is_jump : 1 = false;
  bool needs_match : 1 = false;
  bool has_new_words : 1 =
      false;  ///< They may describe another article, so no verdict on the old ones holds.

  // What else `place` has found.
  bool was_matched : 1 = false;
  bool is_new_article : 1 = false;  ///< Its id now has another GTIN.
  bool has_new_product : 1 = false;
  bool has_new_match : 1 = false;   ///< Its product, its keys or the kind of its match differ.
  bool drops_spans : 1 = false;     ///< Some stored spans come after `last_span`.
  bool looks_changed : 1 = false;   ///< Readers of the change stream have to get it again.
  bool belongs_to_run : 1 = false;  ///< A rollback of this commit's run undoes its new spans.
  bool leaves_market : 1 = false;   ///< Its new price is far from the other shops', and its last one was not.

  Standing standing() const { return {record, version, digest, 0, offline, lingers_until.get(), trial}; }
  Presence presence() const {
    return is_removed                     ? Presence::removed
           : lingers_until.get() != never ? Presence::lingering
                                          : Presence::usable;
  }
  bool is_matched() const { return !is_removed && product.size > 0; }
  bool has_news() const { return has_new_version || has_new_match || looks_changed; }
};

/// What one commit does to the records of one feed.
struct Placements {
  /// The texts of a new version by which it is matched.
  struct Words {
    TextPool::Ref brand;
    TextPool::Ref title;
    TextPool::Ref mpn;
  };
  struct StatedSize {
    VersionId version;
    Size size;
  };
  struct NewSpan {
    RecordNumber record;
    Span span;
  };

  FeedKey feed = 0;
  Time now{};
  LargeArray<Placement> records{};  ///< In the order of their numbers, once they are sorted.
  TextPool texts{};

  BatchId batch = 0;  ///< It has the new versions, which are numbered from `first_version`.
  VersionId first_version = 1;
  LargeArray<Words> words{};  ///< By new version. It is empty if no match can depend on them.
  LargeArray<StatedSize>
      sizes{};                ///< Of the new versions that need a match and state a size, in their order.
  bool has_variants = false;  ///< A new version names its family.

  // The results of `place`.
  std::map<RecordNumber, Hold> holds{};
  LargeArray<NewSpan> spans{};  ///< By record, the oldest first. A new record's are left to the commit.
  std::vector<std::string> lapsed_pins{};  ///< These offers are no longer the article that was pinned.
  bool has_open_sizes = false;  ///< An offer states a size, and the product that its GTIN names does not.
  Position placed_at = 0;       ///< The change stream's last position at that time.
  Position titles_known_until = INT64_MAX;  ///< Matches by title may rest on an earlier state of the site.

  /// Adds a stored record whose version stays.
  Placement& add(const Head& head) {
    records.push_back(Placement{.record = head.record,
                                .id = texts.add(head.id),
                                .version = head.version,
                                .keys = head.keys,
                                .product = texts.add(head.product),
                                .match = head.match,
                                .was = head.presence(),
                                .is_removed = !head.digest});
    return records[records.size() - 1];
  }

  void sort() {
    if (!std::ranges::is_sorted(records, {}, &Placement::record)) {
      std::ranges::sort(records, {}, &Placement::record);
    }
  }

  /// Looks among the first `count`, which are sorted.
  bool has(RecordNumber record, std::size_t count = SIZE_MAX) const {
    return std::ranges::binary_search(std::span(records).first(std::min(count, records.size())), record, {},
                                      &Placement::record);
  }

  std::string_view id_of(const Placement& record) const { return texts[record.id]; }
  std::string_view product_of(const Placement& offer) const { return texts[offer.product]; }
};

}  // namespace pricefeed
