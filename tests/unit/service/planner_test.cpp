#include "service/planner.hpp"

#include <algorithm>
#include <set>

#include <catch2/catch.hpp>

#include "model/offer.hpp"

namespace pricefeed::service {
namespace {

using namespace std::chrono_literals;

/// Drives a planner through simulated days, with imports that take no time unless they are told to hang.
class Days {
 public:
  struct Start {
    std::string shop;
    Instant time;
    std::string local;
    bool full;
  };

  explicit Days(const std::string& zone = "Europe/Amsterdam") {
    REQUIRE(cctz::load_time_zone(zone, &settings.site.defaults.mapping.zone));
    add("acme", 5min);
  }

  void add(const std::string& id, Seconds interval) {
    auto shop = std::make_shared<ShopSettings>();
    shop->id = id;
    shop->min_interval = interval;
    shop->fingerprint = static_cast<Hash>(interval.count());
    (id == catalog_id ? settings.catalog : settings.shops[id]) = shop;
  }

  Instant at(const std::string& local) const {
    Time time;
    REQUIRE(cctz::parse("%Y-%m-%d %H:%M", local, settings.site.zone(), &time));
    return time;
  }

  /// As after a restart, it knows only what an import stores.
  void start_daemon(const std::string& local) {
    now = at(local);
    planner.emplace(settings, std::vector{stored}, 1);
  }

  void run_until(const std::string& local, Seconds step = 10s) {
    for (const Instant end = at(local); now < end; now += step) {
      const Time time = std::chrono::floor<Seconds>(now);
      for (const auto& [shop, full] : planner->take_due(now, [](const ShopSettings&) { return false; })) {
        starts.push_back({shop->id, now, local_text(time, settings.site.zone()), full});
        if (!hanging.contains(shop->id)) {
          planner->finished(shop->id, answer, now);
          stored.polled_at = time;
          stored.read_whole_at = full ? time : stored.read_whole_at;
        }
      }
    }
  }

  std::vector<std::string> times(bool only_full, const std::string& shop = "acme") const {
    std::vector<std::string> found;
    for (const Start& start : starts) {
      if (start.shop == shop && (start.full || !only_full)) {
        found.push_back(start.local);
      }
    }
    return found;
  }

  Settings settings;
  FeedState stored = [] {
    FeedState feed;
    feed.name = "acme";
    return feed;
  }();
  Report answer{.shop = "", .outcome = Outcome::unchanged};
  std::set<std::string> hanging;
  std::optional<Planner> planner;
  Instant now;
  std::vector<Start> starts;
};

using Times = std::vector<std::string>;

TEST_CASE(
    "rounds follow the wall clock from 05:00 to 01:00, with one full round, also on the nights of the clock "
    "changes") {
  const auto [zone, before, day, after] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"Europe/Amsterdam", "2027-06-01", "2027-06-02", "2027-06-03"},
      {"Europe/Amsterdam", "2027-03-27", "2027-03-28", "2027-03-29"},
      {"Europe/Amsterdam", "2027-10-30", "2027-10-31", "2027-11-01"},
      {"Europe/London", "2027-03-27", "2027-03-28", "2027-03-29"},
      {"Europe/London", "2027-10-30", "2027-10-31", "2027-11-01"},
  }));
  Days days(zone);
  days.start_daemon(before + " 02:00");
  days.run_until(after + " 02:00");
  const Times all = days.times(false);
  CHECK(all.size() == 2 * 20 * 12);
  CHECK(*std::next(std::ranges::find(all, day + " 00:55")) == day + " 05:00");
  CHECK(days.times(true) == Times{before + " 05:00", day + " 00:15", after + " 00:15"});
}

TEST_CASE("a full round in the hour that is skipped or repeated comes once") {
  Days days;
  days.settings.site.schedule = {{}, {}, {2h + 30min}};
  days.start_daemon("2027-03-27 12:00");
  days.run_until("2027-03-29 12:00");
  days.start_daemon("2027-10-30 12:00");
  days.run_until("2027-11-01 12:00");
  CHECK(days.times(true) == Times{"2027-03-27 12:00", "2027-03-28 03:00", "2027-03-29 02:30",
                                  "2027-10-30 12:00", "2027-10-31 02:30", "2027-11-01 02:30"});
  CHECK(days.starts.size() == (47 + 49) * 12);
}

TEST_CASE("a restart repeats no full round and asks no sooner, and a missed one is caught up") {
  Days days;
  days.start_daemon("2027-06-01 00:15");
  days.run_until("2027-06-01 00:16");
  days.start_daemon("2027-06-01 00:17");
  days.run_until("2027-06-01 00:22");
  CHECK(days.times(false) == Times{"2027-06-01 00:15", "2027-06-01 00:20"});
  days.start_daemon("2027-06-04 03:00");
  days.run_until("2027-06-04 23:00");
  CHECK(days.times(true) == Times{"2027-06-01 00:15", "2027-06-04 05:00"});
}

TEST_CASE("each shop keeps its own interval, and one that hangs delays no other") {
  Days days;
  days.add("hourly", 1h);
  days.add("slow", 5min);
  days.hanging = {"slow"};
  days.start_daemon("2027-06-01 10:00");
  days.run_until("2027-06-01 12:00");
  CHECK(days.times(false).size() == 24);
  CHECK(days.times(false, "hourly") == Times{"2027-06-01 10:00", "2027-06-01 11:00"});
  CHECK(days.times(false, "slow").size() == 1);
}

TEST_CASE("a failing shop backs off up to an hour, with jitter, and still owes its full round") {
  Days days;
  days.answer.outcome = Outcome::failed;
  days.start_daemon("2027-06-01 06:00");
  days.run_until("2027-06-01 16:00", 1s);
  std::set<std::chrono::milliseconds> longest;
  for (std::size_t i = 1; i < days.starts.size(); ++i) {
    const auto gap = days.starts[i].time - days.starts[i - 1].time;
    const Seconds backoff = std::min<Seconds>(5min * (1 << (i - 1)), 1h);
    CHECK((gap >= backoff && gap <= backoff * 5 / 4 + 1s && days.starts[i].full));
    longest.insert(backoff == 1h ? gap : 1h);
  }
  CHECK(longest.size() > 4);
  days.answer.outcome = Outcome::published;
  days.run_until("2027-06-01 18:00");
  CHECK(days.starts.back().time - days.starts[days.starts.size() - 2].time == 5min);
}

TEST_CASE("a server's Retry-After is kept to") {
  Days days;
  days.answer = {.shop = "", .outcome = Outcome::failed, .retry_after = 3h};
  days.start_daemon("2027-06-01 06:00");
  days.run_until("2027-06-01 09:00");
  CHECK(days.starts.size() == 1);
}

TEST_CASE("shops wait for the first catalogue, and for later ones only briefly") {
  Days days;
  days.add("catalog", 5min);
  days.hanging = {"catalog"};
  days.start_daemon("2027-06-01 06:00");
  days.run_until("2027-06-01 06:02", 1s);
  CHECK(days.times(false).empty());
  days.planner->finished("catalog", days.answer, days.now);
  days.run_until("2027-06-01 06:08", 1s);
  CHECK(days.times(false) == Times{"2027-06-01 06:02", "2027-06-01 06:07"});
}

TEST_CASE("changed settings take effect at once, and a clock that is set back stops nothing") {
  Days days;
  days.start_daemon("2027-06-01 10:00");
  days.run_until("2027-06-01 10:01");
  days.planner->reconfigure(days.settings);
  days.run_until("2027-06-01 10:02");
  days.add("acme", 10min);
  days.planner->reconfigure(days.settings);
  days.run_until("2027-06-01 10:03");
  days.now = days.at("2027-06-01 08:00");
  days.run_until("2027-06-01 08:11");
  CHECK(days.times(false) == Times{"2027-06-01 10:00", "2027-06-01 10:02", "2027-06-01 08:10"});
}

}  // namespace
}  // namespace pricefeed::service
