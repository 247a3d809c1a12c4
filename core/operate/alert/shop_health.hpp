#pragma once

#include <optional>
#include <string>
#include <vector>

#include "operate/inspect/status.hpp"

namespace pricefeed {

/// What there is to say about one shop, or about the installation when `shop` is empty.
struct ShopHealth {
  std::string shop;
  std::vector<Reason> troubles{};
  std::vector<std::string> contacts{};
  std::string feed_address{};  ///< Without its path, which may be a secret. Empty for a file or a push.
  std::optional<RunId> held_run{};
  std::int64_t online = 0;
  std::optional<Time> confirmed_at{};
  std::optional<Time> snoozed_until{};
  bool download_failed = false;  ///< The last one did, which may not be an alert yet.
  bool healthy = true;           ///< It has imported well for long enough to believe it.
  bool retired = false;          ///< It is paused or has no settings file, so no import will tell more.

  bool is_pushed = false;
  bool has_new_settings = false;  ///< So what holds or rejects its file may be the operator's doing.
  WithheldOffers withheld{};
  WithheldOffers misfits{};
  std::optional<Time> told_of_withheld_at{};

  bool has(Code code) const;

  /// Whether an alert that was opened for `code` can be closed.
  bool is_over(Code code) const;
};

/// `shop` is null when the shop has no valid settings.
ShopHealth health_of(const ShopStatus& status, const ShopSettings* shop, Time now);

bool is_failed_download(Code code);

/// Downloads fail in one way and then in another, and that is still one alert.
bool is_same_cause(Code one, Code other);

}  // namespace pricefeed
