#pragma once

#include <functional>
#include <optional>
#include <string_view>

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
  Match match;
  MatchKeys keys;
};

class Heads {
 public:
  explicit Heads(Database& database) : database_(database) {}

  /// In the order of their ids.
  void for_each(FeedKey feed, const std::function<void(const Head&)>& visit);

  /// How many are online only at their last readable price.
  std::int64_t count_lingering(FeedKey feed, Time now);

  /// Quickest in the order of their ids.
  void insert(FeedKey feed, const Head& head);
  void replace(FeedKey feed, const Head& head);

  void set_match(FeedKey feed, std::string_view id, const Match& match);

  /// For a record whose values stay as they are.
  void touch(FeedKey feed, std::string_view id, Hash source_hash, std::optional<Time> lingers_until);

 private:
  Database& database_;
};

}  // namespace pricefeed
