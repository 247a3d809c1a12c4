#include "model/offline_reason.hpp"

#include <array>

namespace pricefeed {

constexpr auto offline_names =
    std::to_array<std::string_view>({"removed", "withheld", "blocked", "price_unreadable", "expired"});

std::string_view name_of(OfflineReason reason) {
  return offline_names.at(static_cast<std::size_t>(reason));
}

bool applies(OfflineReason reason, const Version& version, const Circumstances& circumstances, Time now) {
  switch (reason) {
    case OfflineReason::removed: return version.deleted;
    case OfflineReason::withheld: return version.is_withheld_at(now);
    case OfflineReason::blocked: return circumstances.is_blocked;
    case OfflineReason::price_unreadable: return circumstances.is_grace_over;
    default: return circumstances.has_shop_expired;
  }
}

std::optional<OfflineReason> offline_reason(const Version& version, const Circumstances& circumstances,
                                            Time now) {
  for (std::size_t at = 0; at < offline_names.size(); ++at) {
    if (const auto reason = static_cast<OfflineReason>(at); applies(reason, version, circumstances, now)) {
      return reason;
    }
  }
  return std::nullopt;
}

}  // namespace pricefeed
