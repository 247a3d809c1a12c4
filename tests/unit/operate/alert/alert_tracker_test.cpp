#include "operate/alert/alert_tracker.hpp"

#include <catch2/catch.hpp>

#include "installation.hpp"

namespace pricefeed {
namespace {

using namespace std::chrono_literals;

struct Watched {
  Watched() {
    options.to = {"ops@example.com"};
    site.now = Time(std::chrono::days(20'000)) + 9h;
  }

  void trouble(const std::string& shop, Code code) {
    watch.review({.shop = shop, .troubles = {{code, "Wrong."}}, .healthy = false});
  }

  void pass(Seconds span, Seconds step = 1s) {
    for (const Time end = site.now + span; site.now < end; site.now += step) {
      watch.tell(options, AlertWording("pricefeed", {}), cctz::utc_time_zone(), site.now, false);
    }
  }

  Installation site;
  AlertOptions options;
  std::vector<std::string> mails;
  AlertTracker watch{*site.store, [this](const OutboxEntry& entry) { mails.push_back(entry.content); }};
};

TEST_CASE_METHOD(Watched,
                 "an outage that reaches 500 shops over an hour makes few mails, which name them all") {
  for (int shop = 0; shop < 500; ++shop) {
    trouble("shop" + std::to_string(shop), Code::download_failed);
    pass(7s);
  }
  pass(11min, 10s);
  CHECK(mails.size() <= 25);
  CHECK(watch.open_alerts() == 500);
  CHECK_THAT(mails.back(), Catch::Contains("shop499"));
}

TEST_CASE_METHOD(Watched,
                 "shops that come to their third failure minutes apart make one mail, and are not blamed") {
  const auto fail = [&](int shop, std::vector<Reason> troubles) {
    watch.review({.shop = std::to_string(shop),
                  .troubles = std::move(troubles),
                  .contacts = {"shop@example.com"},
                  .download_failed = true,
                  .healthy = false});
  };
  for (int shop = 0; shop < 12; ++shop) {
    fail(shop, {});
  }
  for (int shop = 0; shop < 12; ++shop) {
    fail(shop, {{Code::download_failed, "Wrong."}});
    pass(40s);
  }
  REQUIRE(mails.size() == 1);
  CHECK_THAT(mails.front(), Catch::Contains("12 shops"));
}

TEST_CASE_METHOD(Watched, "what stays open makes one digest a day") {
  trouble("acme", Code::size_shrunk);
  pass(1min);
  pass(72h, 10min);
  REQUIRE(mails.size() == 4);
  CHECK_THAT(mails.back(), Catch::Contains("Daily digest") && Catch::Contains("08:01:00"));
  watch.review({.shop = "acme"});
  pass(72h, 10min);
  CHECK(mails.size() == 5);
}

TEST_CASE_METHOD(Watched,
                 "a download that fails in changing ways is one alert, and another cause is another") {
  for (const Code code : {Code::download_failed, Code::http_status, Code::download_timeout}) {
    trouble("acme", code);
    pass(1min);
  }
  CHECK(mails.size() == 1);
  trouble("acme", Code::xml_malformed);
  pass(1min);
  CHECK(mails.size() == 2);
}

TEST_CASE_METHOD(Watched, "a snooze holds back the alert and the digest until it ends") {
  watch.review({.shop = "acme", .troubles = {{Code::price_jump, "Wrong."}}, .snoozed_until = site.now + 48h});
  pass(48h, 10min);
  CHECK(mails.empty());
  pass(1min);
  CHECK(mails.size() == 1);
}

}  // namespace
}  // namespace pricefeed
