#include "operate/alert/shop_health.hpp"

#include <algorithm>

#include "base/net/url.hpp"
#include "base/text/wording.hpp"
#include "import/stages/supplements.hpp"

namespace pricefeed {
namespace {

constexpr std::int64_t failures_to_alert = 3;
constexpr std::int64_t rounds_to_recover = 3;

/// A shop has one alert for each code, so its doubts share one.
void add_trouble(ShopHealth& health, const Reason& reason) {
  const auto same = std::ranges::find(health.troubles, reason.code, &Reason::code);
  if (same == health.troubles.end()) {
    health.troubles.push_back(reason);
  } else {
    same->what = same->message() + " " + reason.what;
    same->hint = reason.hint;
  }
}

void add_import_troubles(const ShopStatus& status, Time now, ShopHealth& health) {
  if (status.held) {
    for (const Reason& reason : status.held->reasons) {
      add_trouble(health, reason);
    }
    health.held_run = status.held->run;
  }
  for (const Reason& doubt : status.doubts) {
    add_trouble(health, doubt);
  }
  if (status.last && status.last->outcome == Outcome::rejected) {
    health.troubles.push_back(status.last->reasons.front());
  }
  // A failure to store is the disk's trouble, and is told once for all shops.
  const FeedState& feed = status.feed;
  health.download_failed =
      feed.failures > 0 && status.last && is_failed_download(status.last->reasons.front().code);
  if (health.download_failed && feed.failures >= failures_to_alert) {
    Reason& reason = health.troubles.emplace_back(status.last->reasons.front());
    reason.what = fmt::format("{} imports in a row have failed. {}", feed.failures, reason.what);
  }
  for (const SupplementState& supplement : status.supplements) {
    for (const Reason& trouble : troubles_of(supplement, now)) {
      if (trouble.code == Code::supplement_stale || supplement.failures == 0 ||
          supplement.failures >= failures_to_alert) {
        add_trouble(health, trouble);
      }
    }
  }
  if (const auto warning = status.frozen_warning()) {
    health.troubles.push_back(*warning);
  }
}

}  // namespace

bool is_failed_download(Code code) {
  return info_of(code).outcome == Outcome::failed && code != Code::settings_invalid &&
         code != Code::storage_failed && code != Code::database_damaged && code != Code::database_replaced;
}

bool is_same_cause(Code one, Code other) {
  return one == other || (is_failed_download(one) && is_failed_download(other));
}

bool ShopHealth::has(Code code) const {
  return std::ranges::any_of(troubles,
                             [&](const Reason& trouble) { return is_same_cause(trouble.code, code); });
}

bool ShopHealth::is_over(Code code) const {
  const bool cannot_flap = code == Code::settings_invalid || code == Code::sink_failing ||
                           code == Code::wal_growing ||
                           (code == Code::feed_frozen && !has(Code::settings_invalid));
  return !has(code) && (healthy || retired || cannot_flap);
}

ShopHealth health_of(const ShopStatus& status, const ShopSettings* shop, Time now) {
  const FeedState& feed = status.feed;
  ShopHealth health{.shop = status.shop,
                    .online = status.online,
                    .confirmed_at = feed.confirmed_at,
                    .snoozed_until = feed.snoozed_until,
                    .healthy = shop != nullptr && feed.successes >= rounds_to_recover,
                    .retired = feed.paused || status.state == ShopStatus::State::no_file,
                    .is_pushed = status.is_pushed,
                    .has_new_settings = status.has_new_settings,
                    .withheld = status.withheld,
                    .misfits = status.misfits,
                    .told_of_withheld_at = feed.told_of_withheld_at};
  if (shop != nullptr && !health.retired) {
    health.contacts = shop->contact;
    health.feed_address = is_url(shop->fetch.url) ? shown_location(shop->fetch.url) : "";
    add_import_troubles(status, now, health);
  }
  if (!status.settings_error.empty()) {
    health.troubles.push_back(make_reason(
        Code::settings_invalid,
        status.settings_error + (shop != nullptr ? " The shop's earlier settings stay in force."
                                                 : " The shop is not imported until that is mended.")));
  }
  if (const auto warning = status.expiry_warning(now)) {
    health.troubles.push_back(*warning);
  }
  return health;
}

}  // namespace pricefeed
