#include "operate/status.hpp"

#include <algorithm>
#include <array>

#include "operate/approve.hpp"

namespace pricefeed {

std::optional<Time> ShopStatus::expires_at() const {
  const bool expires = feed.confirmed_at && feed.expire_after != forever && shop != catalog_id;
  return expires ? std::optional(*feed.confirmed_at + feed.expire_after) : std::nullopt;
}

std::string_view name_of(ShopStatus::State state) {
  constexpr auto names = std::to_array<std::string_view>({"active", "invalid", "no_file"});
  return names.at(static_cast<std::size_t>(state));
}

std::vector<ShopStatus> statuses(Store& store, const Settings& settings, Time now) {
  std::map<std::string, ShopStatus> by_id;
  const Transaction snapshot = store.snapshot();
  for (const FeedState& feed : store.feeds().all()) {
    ShopStatus& status = by_id[feed.name];
    status.state = ShopStatus::State::no_file;
    status.shop = feed.name;
    status.feed = feed;
    status.online = status.expires_at().value_or(never) > now
                        ? feed.offers + store.heads().count_lingering(feed.key, now)
                        : 0;
    status.last = store.runs().find(feed.key, feed.last_run.value_or(0));
    status.held = held_report(store, feed.name);
  }
  const auto add_configured = [&](const ShopSettings& shop) {
    by_id[shop.id].state = ShopStatus::State::active;
    by_id[shop.id].name = shop.name;
  };
  if (settings.catalog) {
    add_configured(*settings.catalog);
  }
  for (const auto& [id, shop] : settings.shops) {
    add_configured(*shop);
  }
  for (const auto& [id, error] : settings.invalid) {
    by_id[id].state = ShopStatus::State::invalid;
    by_id[id].settings_error = error;
  }
  std::vector<ShopStatus> all;
  for (auto& [id, status] : by_id) {
    status.shop = id;
    all.insert(id == catalog_id ? all.begin() : all.end(), std::move(status));
  }
  return all;
}

}  // namespace pricefeed
