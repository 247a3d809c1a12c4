#pragma once

#include <filesystem>
#include <stop_token>

#include "store/store.hpp"

namespace pricefeed {

/// Forgets what a feed replaced or removed over `keep` ago, its old run reports, and what a killed import has
/// left. False when the feed is busy, and nothing was done.
bool prune(Store& store, const FeedState& feed, Seconds keep, Time now, const std::stop_token& stop);

/// Writes a copy of the database as it is at one moment, while imports go on. An earlier backup at `target`
/// is replaced only once the new one is whole and on disk.
void back_up(const std::filesystem::path& state_dir, const std::filesystem::path& target);

/// Has `fill` write an empty file that only its owner can read, and then puts that in the place of `target`.
void write_copy(const StateFolder& folder, const std::filesystem::path& target,
                const std::function<void(const std::filesystem::path&)>& fill);

}  // namespace pricefeed
