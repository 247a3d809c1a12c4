#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/hash.hpp"
#include "model/match.hpp"
#include "model/time.hpp"
#include "store/keys.hpp"

namespace pricefeed {

/// Which version of a record is current.
struct Head {
  std::string_view id;
  VersionId version = 0;
  std::optional<Hash> digest;  ///< Nothing once the record is removed.
  Hash source_hash = 0;
  std::optional<Time> lingers_until;
  bool withheld = false;
  Match match;
  MatchKeys keys;
};

/// As much of a head as the diff needs.
struct HeadState {
  std::string_view id;
  VersionId version = 0;
  std::optional<Hash> digest;
  Hash source_hash = 0;
  std::optional<Time> lingers_until;
  bool withheld = false;
  bool matched = false;
};

/// What is asked of one head, in a form that outlives the query.
struct StoredHead {
  VersionId version = 0;
  std::optional<Time> lingers_until;
  MatchKind match = MatchKind::no_key;
  std::string product;
  MatchKeys keys;
};

struct SharedGtin {
  VersionId example = 0;
  std::string shops;  ///< With commas between them.
};

class Heads {
 public:
  explicit Heads(Database& database) : database_(database) {}

  /// In the order of their ids.
  void for_each(FeedKey feed, const std::function<void(const Head&)>& visit);

  void for_each_state(FeedKey feed, const std::function<void(const HeadState&)>& visit);

  std::optional<StoredHead> find(FeedKey feed, std::string_view id);
  std::optional<HeadState> find_state(FeedKey feed, std::string_view id);
  std::int64_t count(FeedKey feed);
  std::vector<std::string> ids_after(FeedKey feed, std::string_view id, std::int64_t most);
  /// The live ones, or else those that had it when they were removed.
  std::vector<std::string> with_gtin(FeedKey feed, MatchKey gtin);

  /// The versions of the live ones without a product, and whether anything is decided about each.
  std::vector<std::pair<VersionId, bool>> unmatched(FeedKey feed);

  /// The GTINs that no product has and several shops do, `shop` among them unless it is empty. The most
  /// shared first.
  std::vector<SharedGtin> unknown_gtins(std::string_view shop, std::int64_t most);

  /// Sorted.
  std::vector<std::string> withheld(FeedKey feed);

  /// Among those that the feed's `offers` counts.
  std::int64_t count_withheld(FeedKey feed);

  /// The offers online, less the usable records in the feed: up for each that lingers at its last readable
  /// price, and down for each that is withheld or blocked.
  std::int64_t count_exceptions(FeedKey feed, Time now);

  /// Points a withheld head at the version that publishes its price.
  void release(FeedKey feed, std::string_view id, VersionId version);

  /// When so many heads are written that they outnumber the site's matches, it is quicker to index the
  /// products afterwards. If this returns true, `end_bulk` follows in the same transaction.
  bool begin_bulk(std::int64_t heads);
  void end_bulk();

  /// Quickest in the order of their ids.
  void insert(FeedKey feed, std::span<const Head> heads);
  void replace(FeedKey feed, const Head& head);

  void set_match(FeedKey feed, std::string_view id, const Match& match);

  /// For a record whose values stay as they are.
  void touch(FeedKey feed, std::string_view id, Hash source_hash, std::optional<Time> lingers_until);

 private:
  Database& database_;
};

}  // namespace pricefeed
