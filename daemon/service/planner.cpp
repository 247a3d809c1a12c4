#include "service/planner.hpp"

#include <algorithm>

#include "model/offer.hpp"

namespace pricefeed::service {

using namespace std::chrono_literals;
using std::chrono::floor;

Planner::Planner(const Settings& settings, const std::vector<FeedState>& stored, unsigned seed)
    : random_(seed) {
  reconfigure(settings);
  for (const FeedState& feed : stored) {
    catalog_is_known_ = catalog_is_known_ || (feed.name == catalog_id && feed.accepted);
    Turn& turn = turns_[feed.name];
    turn.failures = feed.failures;
    turn.read_whole_at = feed.read_whole_at;
    if (turn.shop && feed.polled_at) {
      turn.asked_at = *feed.polled_at + 1s;  // It was stored without its fraction.
      turn.wait = std::max(turn.shop->min_interval, feed.retry_after);
    }
  }
}

void Planner::reconfigure(const Settings& settings) {
  schedule_ = settings.site.schedule;
  zone_ = settings.site.zone();
  turns_.try_emplace(std::string(catalog_id));
  for (const auto& [id, shop] : settings.shops) {
    turns_.try_emplace(id);
  }
  for (auto& [id, turn] : turns_) {
    ShopPointer shop = settings.find(id);
    shop = shop && shop->is_pushed ? nullptr : shop;
    if (shop && (!turn.shop || !shop->imports_like(*turn.shop))) {
      turn.wait = 0ms;
    }
    turn.shop = std::move(shop);
  }
}

bool Planner::is_open(Instant now) const {
  return schedule_.is_open(floor<Seconds>(now), zone_);
}

Time Planner::next_opening(Instant now) const {
  return schedule_.start.next(floor<Seconds>(now), zone_);
}

std::size_t Planner::under_way() const {
  return static_cast<std::size_t>(
      std::ranges::count_if(turns_, [](const auto& entry) { return entry.second.running.has_value(); }));
}

RoundState Planner::outlook(Instant now) const {
  RoundState outlook{is_open(now)};
  for (const auto& [id, turn] : turns_) {
    if (turn.running) {
      outlook.running.push_back(id);
    } else if (const Instant due = turn.asked_at + turn.wait; turn.shop && (due > now || !outlook.is_open)) {
      outlook.next = std::min(outlook.next.value_or(never), std::chrono::ceil<Seconds>(std::max(due, now)));
    }
  }
  if (outlook.next && !is_open(*outlook.next)) {
    outlook.next = next_opening(*outlook.next);
  }
  return outlook;
}

// New offers should find their new products. But only the very first catalogue is worth a long wait, since
// without it every shop would be held as unmatched.
bool Planner::waits_for_catalog(Instant now) const {
  const Turn& catalog = turns_.at(std::string(catalog_id));
  return catalog.running && (!catalog_is_known_ || now - catalog.started_at < 10s);
}

std::vector<Planner::Task> Planner::take_due(Instant now,
                                             const std::function<bool(const ShopSettings&)>& is_stopped) {
  std::vector<Task> tasks;
  const Time full_round = schedule_.full_round.latest(floor<Seconds>(now), zone_);
  const auto is_due = [&](Turn& turn) {
    turn.asked_at = std::min(turn.asked_at, now);  // The clock may have been set back.
    return turn.shop && !turn.running && now >= turn.asked_at + turn.wait && !is_stopped(*turn.shop);
  };
  const auto start = [&](Turn& turn) {
    turn.running = tasks.emplace_back(
        Task{turn.shop, turn.read_whole_at < full_round || turn.read_whole_at > now + 24h});
    turn.started_at = now;
  };
  if (!is_open(now)) {
    return tasks;
  }
  const bool shops_wait = waits_for_catalog(now);
  Turn& catalog = turns_.at(std::string(catalog_id));
  // Shops that have waited for one catalogue go before the next, however short the interval.
  const bool catalog_has_just_finished = std::exchange(catalog_finished_, false);
  if (!catalog_has_just_finished && is_due(catalog)) {
    start(catalog);
  } else if (!shops_wait) {
    for (auto& [id, turn] : turns_) {
      if (id != catalog_id && is_due(turn)) {
        start(turn);
      }
    }
  }
  return tasks;
}

void Planner::finished(const std::string& shop, const std::optional<Report>& report, Instant now) {
  Turn& turn = turns_.at(shop);
  const Task task = std::exchange(turn.running, std::nullopt).value();
  if (!report) {
    return;
  }
  if (shop == catalog_id) {
    catalog_is_known_ = catalog_finished_ = true;
  }
  const bool failed = report->outcome == Outcome::failed;
  turn.failures = failed ? turn.failures + 1 : 0;
  if (task.full && !failed) {
    turn.read_whole_at = floor<Seconds>(turn.started_at);
  }
  turn.asked_at = now;
  turn.wait = turn.shop && turn.shop->imports_like(*task.shop) ? wait_after(turn, *report) : 0ms;
}

std::chrono::milliseconds Planner::wait_after(const Turn& turn, const Report& report) {
  const Seconds interval = turn.shop->min_interval;
  if (turn.failures == 0) {
    return interval;
  }
  const Seconds doubled =
      std::max(interval, 1s) * (std::int64_t{1} << std::min<std::int64_t>(turn.failures - 1, 12));
  const std::chrono::milliseconds backoff = std::max(interval, std::min<Seconds>(doubled, 1h));
  const std::chrono::milliseconds jitter(
      std::uniform_int_distribution<std::int64_t>(0, backoff.count() / 4)(random_));
  return std::max<std::chrono::milliseconds>(backoff, report.retry_after) + jitter;
}

}  // namespace pricefeed::service
