#pragma once

#include <stop_token>
#include <string>

#include "settings/settings.hpp"
#include "store/review/review_queue.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Marks as due the offers that have become unmatched, and those that a change of the catalogue or of another
/// shop concerns. Then it ranks some of the due ones, and returns whether there were any.
bool refresh_review_queue(Store& store, const Settings& settings, Time now, const std::stop_token& stop);

/// Does that work for someone who waits to see the review of a shop, or with an empty id of all. It ranks all
/// offers anew on a small site or with `ranks_all`. A large site it leaves to the daemon, and without one it
/// ranks a part.
void catch_up_on_review(Store& store, const Settings& settings, const std::string& shop, bool ranks_all,
                        Time now, const std::stop_token& stop);

void rank_at_once(Store& store, const Settings& settings, std::span<const OfferName> offers, Time now,
                  const std::stop_token& stop);

/// The site's unmatched offers, or a shop's, by the feeds' counts.
std::int64_t count_unmatched(Store& store, const std::string& shop = "");

}  // namespace pricefeed
