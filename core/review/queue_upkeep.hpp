#pragma once

#include <stop_token>

#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Ranks the offers that have become unmatched, and those that a change of the catalogue or of another shop
/// concerns. It leaves a small site without a queue.
void refresh_review_queue(Store& store, const Settings& settings, const Clock& clock,
                          const std::stop_token& stop);

/// Whether the stored queue is kept up, so that the review can be read from it.
bool is_queue_kept(Store& store);

}  // namespace pricefeed
