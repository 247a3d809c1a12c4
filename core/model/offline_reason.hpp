#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "model/version.hpp"

namespace pricefeed {

// The one rule for whether an offer is online. The view `published_offers` says the same in SQL.

enum class OfflineReason : std::uint8_t { removed, withheld, blocked, price_unreadable, expired };

/// The reason's name in the API.
std::string_view name_of(OfflineReason reason);

/// What decides whether an offer is online, beside its current version.
struct Circumstances {
  bool is_blocked = false;
  bool is_grace_over = false;  ///< Its price has been unreadable for longer than `price_grace`.
  bool has_shop_expired = false;
};

/// Whether a deadline is set and has come.
inline bool has_passed(const std::optional<Time>& deadline, Time now) {
  return deadline.value_or(never) <= now;
}

bool applies(OfflineReason reason, const Version& version, const Circumstances& circumstances, Time now);

/// The first reason that applies. An offer that has none is online.
std::optional<OfflineReason> offline_reason(const Version& version, const Circumstances& circumstances,
                                            Time now);

}  // namespace pricefeed
