#pragma once

#include <optional>
#include <string>
#include <vector>

#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

struct ShopStatus {
  enum class State : std::uint8_t { active, invalid, no_file };

  std::string shop;
  std::string name;
  State state = State::active;
  std::string settings_error;
  FeedState feed;
  std::int64_t online = 0;
  std::optional<Report> last;
  std::optional<Report> held;  ///< Still waits for approval, even if a later download has failed.

  std::optional<Time> expires_at() const;
};

std::string_view name_of(ShopStatus::State state);

/// Of every shop that has a file or stored offers, after the catalogue.
std::vector<ShopStatus> statuses(Store& store, const Settings& settings, Time now);

}  // namespace pricefeed
