#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "model/match.hpp"
#include "model/version.hpp"

namespace pricefeed {

using FeedKey = std::int64_t;  ///< No feed has the key 0.
using SpanId = std::int64_t;   ///< Zero is no span.

/// The store's key for a record: its feed's key in the upper half, and a count from 1 in the lower.
using RecordNumber = std::int64_t;

constexpr FeedKey feed_of(RecordNumber record) {
  return record >> 32;
}

/// The feed's records have the numbers above this one, and below that of the next feed.
constexpr RecordNumber records_of(FeedKey feed) {
  return feed << 32;
}

/// How a record stands in the store.
enum class Presence : std::uint8_t {
  absent,
  removed,
  lingering,  ///< The feed's price for it cannot be read, so it keeps the last one until its grace is over.
  usable,
};

/// What keeps an offer offline, for each of its prices. The bits are stored, and the views test them.
struct Offline {
  std::uint8_t bits = 0;

  static Offline of(const Hold& hold, bool is_blocked) {
    return {static_cast<std::uint8_t>(static_cast<int>(hold.absurd) + 4 * static_cast<int>(hold.implausible) +
                                      (is_blocked ? 16 : 0))};
  }

  Prices absurd() const { return static_cast<Prices>(bits & 3); }
  Prices implausible() const { return static_cast<Prices>(bits >> 2 & 3); }
  bool is_blocked() const { return (bits & 16) != 0; }
  Prices withheld() const { return absurd() | implausible(); }
  Prices prices() const { return is_blocked() ? Prices::both : withheld(); }
  bool operator==(const Offline&) const = default;
};

/// For a day after an offer's price or product has changed, the other shops' prices can still withhold it.
/// For a day after its removal, its last price still counts among theirs.
struct Trial {
  static constexpr Seconds length = std::chrono::days(1);

  ShortTime until{};
  bool is_newly_matched = false;  ///< Then the prices that it had before do not excuse it.

  bool lasts_at(Time now) const { return now < until.get(); }
  bool operator==(const Trial&) const = default;
};

enum class OfflineReason : std::uint8_t { removed, withheld, blocked, price_unreadable, expired };

/// The reason's name in the API.
constexpr std::string_view name_of(OfflineReason reason) {
  return std::to_array<std::string_view>({"removed", "withheld", "blocked", "price_unreadable", "expired"})
      .at(static_cast<std::size_t>(reason));
}

/// A record's row in `heads`: which version is current, and whether customers see it.
struct Standing {
  RecordNumber record = 0;
  VersionId version = 0;
  std::optional<Hash> digest{};  ///< Of its values. Nothing once the record is removed.
  SpanId span = 0;               ///< The newest.
  Offline offline{};
  std::optional<Time> lingers_until{};
  Trial trial{};

  FeedKey feed() const { return feed_of(record); }
  Presence presence() const {
    return !digest ? Presence::removed : lingers_until ? Presence::lingering : Presence::usable;
  }

  /// `terms` are those of its version, and `expires_at` is its shop's.
  bool is_offline_as(OfflineReason reason, const Terms& terms, Time expires_at, Time now) const {
    switch (reason) {
      case OfflineReason::removed: return !digest;
      case OfflineReason::withheld: return any(offline.withheld() & terms.applying_at(now));
      case OfflineReason::blocked: return offline.is_blocked();
      case OfflineReason::price_unreadable: return lingers_until.value_or(never) <= now;
      default: return expires_at <= now;
    }
  }

  /// The first reason that applies. An offer that has none is online.
  std::optional<OfflineReason> offline_reason(const Terms& terms, Time expires_at, Time now) const {
    using enum OfflineReason;
    for (const OfflineReason reason : {removed, withheld, blocked, price_unreadable, expired}) {
      if (is_offline_as(reason, terms, expires_at, now)) {
        return reason;
      }
    }
    return std::nullopt;
  }
};

/// A record's standing, with its id and its match.
struct Head : Standing {
  std::string id{};
  MatchKind match = MatchKind::no_key;
  std::string product{};       ///< Empty if it has none, or is removed.
  std::string last_product{};  ///< The product of a removed offer, in whose history it stays.
  MatchKeys keys{};
  std::uint8_t gtin_digits = 0;  ///< How many the shop writes, so with its leading zeros.
};

}  // namespace pricefeed
