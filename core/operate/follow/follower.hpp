#pragma once

#include <stop_token>

#include "import/catalog/growth.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// How much of the work that follows the commits is wanted. Each includes those above it.
enum class Upkeep : std::uint8_t {
  matches,  ///< The made products, the matches by title, and the other shops' verdicts on prices.
  views,    ///< The summaries by category.
  console,  ///< The review's queue, and the search's index.
};

/// The one follower of the change stream. It brings the matches up to date, and then does a part of each
/// longer job. Each job goes on from where it was, also after a crash. Returns whether more is to do, and
/// adds to `growth`.
bool follow_stream(Store& store, const Settings& settings, Upkeep upkeep, Growth& growth,
                   const std::stop_token& stop);

}  // namespace pricefeed
