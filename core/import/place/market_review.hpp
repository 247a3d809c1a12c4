#pragma once

#include <stop_token>

#include "store/store.hpp"

namespace pricefeed {

// A commit judges only its own offers. The products on which it could change the verdict for others are
// marked as due. The review places those others again, so that the order of the commits does not matter in
// the end.

/// Reviews some hundreds of the due products, inside a write transaction.
void review_markets(Store& store, Time now);

/// The offers that a very large commit has not added to the price bands yet. They take seconds.
enum class Backlog : std::uint8_t { left, included };

/// Reviews all the due products, in transactions of its own.
void review_all_markets(Store& store, Backlog backlog, const Clock& clock, const std::stop_token& stop);

}  // namespace pricefeed
