#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <stop_token>
#include <thread>

#include "model/override.hpp"

namespace pricefeed {

class Semaphore;
struct CatalogChanges;
struct Offer;

/// Imports under way count here how far they are, and another thread shows it.
struct Progress {
  std::atomic<std::int64_t> bytes = 0;
  std::atomic<std::int64_t> records = 0;
};

struct ImportOptions {
  bool full = false;     ///< Takes no shortcut.
  bool dry_run = false;  ///< Writes nothing.

  bool scheduled = false;  ///< The daemon has started it.

  /// In a dry run, the catalogue leaves here what it would have stored, for the shops to be matched against.
  CatalogChanges* previewed_catalog = nullptr;

  /// Who approves, removes or rolls back.
  Signature by{};

  /// Is called with each offer that is read and taken.
  std::function<void(const Offer&)> observe{};

  /// Is called with each change. `before` is null for an added offer, and `after` for a removed one.
  std::function<void(const Offer* before, const Offer* after, bool is_withheld)> observe_change{};

  unsigned threads =
      std::clamp(std::thread::hardware_concurrency(), 1U, 8U);  ///< They parse and map a large feed.
  Clock clock = system_now;
  std::stop_token stop{};
  Progress* progress = nullptr;

  /// Limits how many feeds are in memory at once, while any number download.
  Semaphore* processing = nullptr;
};

}  // namespace pricefeed
