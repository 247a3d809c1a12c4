#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <vector>

#include "context/daemon_state.hpp"
#include "model/report.hpp"
#include "settings/settings.hpp"
#include "store/feeds/feeds.hpp"

namespace pricefeed::service {

using Instant = std::chrono::sys_time<std::chrono::milliseconds>;

/// Decides which shops are imported when. Each has its own turn in every round, so none waits for another.
/// It is told the time, and does no I/O.
class Planner {
 public:
  struct Task {
    ShopPointer shop;
    bool full = false;
  };

  /// `stored` tells when each was last asked and read whole; `seed` is for the jitter.
  Planner(const Settings& settings, const std::vector<FeedState>& stored, unsigned seed);

  /// A shop that is new, or whose settings have changed, is due at once.
  void reconfigure(const Settings& settings);

  /// The imports to start now. They count as under way until `finished` is called.
  std::vector<Task> take_due(Instant now, const std::function<bool(const ShopSettings&)>& is_stopped);

  /// Without a report, the import did not take place.
  void finished(const std::string& shop, const std::optional<Report>& report, Instant now);

  bool is_open(Instant now) const;
  Time next_opening(Instant now) const;
  std::size_t under_way() const;

  /// Call it after `take_due`: a shop that is still due then is one that is stopped.
  RoundState outlook(Instant now) const;

 private:
  struct Turn {
    ShopPointer shop;  ///< Null once its file is gone, or if it pushes.
    Instant asked_at{};
    std::chrono::milliseconds wait{0};
    std::int64_t failures = 0;
    std::optional<Time> read_whole_at;
    std::optional<Task> running;
    Instant started_at{};
  };

  bool waits_for_catalog(Instant now) const;
  std::chrono::milliseconds wait_after(const Turn& turn, const Report& report);

  Schedule schedule_;
  cctz::time_zone zone_;
  std::map<std::string, Turn> turns_;
  bool catalog_is_known_ = false;
  bool catalog_finished_ = false;  ///< Since the last call of `take_due`.
  std::minstd_rand random_;
};

}  // namespace pricefeed::service
