#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "memory/hash.hpp"
#include "model/match.hpp"
#include "store/feeds.hpp"
#include "store/queries.hpp"
#include "time/time.hpp"

namespace pricefeed {

/// How a record stands in the store.
enum class Presence : std::uint8_t {
  absent,
  removed,
  lingering,  ///< The feed's price for it cannot be read, so it keeps the last one until its grace is over.
  usable,
};

/// A record's row in `heads`: which version is current, and which product it has.
struct Head {
  std::string_view id;
  VersionId version = 0;
  std::optional<Hash> digest{};  ///< Of its values. Nothing once the record is removed.
  Hash source_hash = 0;          ///< Of a raw record that gives exactly those values, or 0.
  std::optional<Time> lingers_until{};
  bool withheld = false;
  Match match{};
  MatchKeys keys{};
  std::uint8_t gtin_digits = 0;  ///< It is only written, for the view.

  std::optional<std::uint8_t> stored_gtin_digits() const {
    return gtin_digits != 0 ? std::optional(gtin_digits) : std::nullopt;
  }
  Presence presence() const {
    return !digest ? Presence::removed : lingers_until ? Presence::lingering : Presence::usable;
  }
};

/// Part of a head, in a form that outlives the query.
struct StoredHead {
  VersionId version = 0;
  std::optional<Time> lingers_until;
  MatchKind match = MatchKind::no_key;
  std::string product;
  MatchKeys keys;

  static StoredHead of(const Head& head) {
    return {head.version, head.lingers_until, head.match.kind, std::string(head.match.product), head.keys};
  }
};

struct StoredRecord {
  StoredHead head;
  Version version;  ///< The current one, which may be a removal.
};

struct WithheldOffers {
  std::int64_t count = 0;
  Time newest{};  ///< When the last of them was withheld.
};

/// Reads the records of all feeds: their heads and their versions.
class Records : Queries {
 public:
  using Queries::Queries;
  using VisitHead = std::function<void(const Head&)>;

  /// Visits a feed's heads in the order of their ids.
  void for_each_head(FeedKey feed, const VisitHead& visit);

  /// Like `for_each_head` at twice the speed, but without keys or kinds of match, and with "?" for a product.
  void scan_heads(FeedKey feed, const VisitHead& visit);
  void visit_head(FeedKey feed, std::string_view id, const VisitHead& visit);

  std::optional<StoredHead> head(FeedKey feed, std::string_view id);
  std::optional<StoredRecord> current(FeedKey feed, std::string_view id);

  /// The current version's values, unless the record is absent or removed.
  std::optional<Offer> live(FeedKey feed, std::string_view id);

  std::int64_t count_heads(FeedKey feed);

  /// The product that the offer has, or had when it was removed.
  std::optional<std::string> last_product(FeedKey feed, std::string_view id);

  std::vector<std::string> ids_after(FeedKey feed, std::string_view id, std::int64_t most);

  /// These add to `found` the offers of all shops that have the key, or the product. An offer whose product
  /// has its part number is found only by that product.
  using HeadNames = std::map<FeedKey, std::set<std::string>>;
  void find_by_key(MatchKey key, HeadNames& found);
  void find_by_product(std::string_view product, HeadNames& found);

  /// The live records that have the GTIN, or else those that had it when they were removed.
  std::vector<std::string> ids_with_gtin(FeedKey feed, MatchKey gtin);

  /// Visits the ids of the live records without a product, until `visit` returns false.
  void for_each_unmatched(FeedKey feed, const std::function<bool(std::string_view)>& visit);

  /// The sorted ids of the feed's withheld records.
  std::vector<std::string> withheld_ids(FeedKey feed);

  /// How many of the feed's usable records are withheld.
  std::int64_t count_withheld(FeedKey feed);
  /// The offers that their own last price withholds, and those that the other shops' prices do.
  WithheldOffers withheld_offers(FeedKey feed);

  std::int64_t count_online(const FeedState& feed, Time now);

  /// Reads into `version`, whose texts keep their memory. False when that version has been pruned.
  bool load(VersionId id, Version& version);

  /// Like `load`, but leaves the texts from `gtin` to `extra` as they are.
  bool load_without_texts(VersionId id, Version& version);
  Commit commit_of(VersionId version);

  /// The feed's versions from the returned one on were committed after that run.
  VersionId first_after(FeedKey feed, RunId run);

  /// The position of the last commit that gave the feed new versions; 0 if there is none.
  Position last_position(std::string_view feed);

  /// Visits the live records, with no more than their titles and codes.
  void for_each_current(FeedKey feed, const std::function<void(const Offer&)>& visit);

  /// The ids of the live records, in their order.
  std::vector<std::string> live_ids(FeedKey feed, std::int64_t offset, std::int64_t most);
  /// How many of the feed's records keep an earlier price, since theirs cannot be read.
  std::int64_t count_lingering(FeedKey feed);
};

}  // namespace pricefeed
