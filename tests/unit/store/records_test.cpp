#include <set>

#include <catch2/catch.hpp>

#include "installation.hpp"
#include "model/offline_reason.hpp"
#include "property.hpp"
#include "store/market_holds.hpp"
#include "store/published.hpp"
#include "store/record_writer.hpp"
#include "store/version_stager.hpp"

namespace pricefeed {
namespace {

/// Writes records for the feed `acme` straight into the store.
struct Stored : Installation {
  Stored() {
    Transaction transaction = store->write(Store::Durability::lazy);
    key = store->feeds().create("acme").key;
    store->feeds().confirm(key, now, now);
    store->feeds().store_settings(key, "", std::chrono::hours(1), {}, now);
    transaction.commit();
  }

  void put(const Version& version, std::optional<Time> lingers_until = {}, Match match = {}) {
    const std::string& id = version.offer.id;
    RecordWriter::Before before;
    store->records().visit_head(key, id, [&](const Head& head) {
      before = {head.presence(), head.match.found()};
    });
    VersionStager stager(*store, key, 1);
    Head head{id, stager.add(version.offer, nullptr, version.deleted, version.hold)};
    if (!version.deleted) {
      head = {id, head.version, digest_of(version.offer), 0, lingers_until, version.hold.has_value(), match};
    }
    stager.finish();
    Transaction transaction = store->write(Store::Durability::lazy);
    RecordWriter writer(*store, key, now);
    writer.put(head, before);
    writer.finish(stager.batch());
    transaction.commit();
  }

  std::pair<int, int> counts() {
    const FeedState feed = store->feeds().at(key);
    return {feed.offers, feed.matched};
  }

  FeedKey key = 0;
};

Version version_of(const std::string& id, bool deleted = false) {
  Version version{.deleted = deleted};
  version.offer.id = id;
  version.offer.price.e4 = 100;
  return version;
}

TEST_CASE("the view and the count have the offers that offline_reason calls online") {
  check_property([] {
    Stored site;
    const auto any_time = [&] {
      return pick_from(
          std::array<std::optional<Time>, 3>{{{}, site.now - Seconds(600), site.now + Seconds(600)}});
    };
    const bool has_expired = pick(8) == 0;
    std::set<std::string> expected;
    for (const std::string id : {"A", "B", "C", "D"}) {
      Version version = version_of(id, pick(6) == 0);
      if (!version.deleted && pick(2) == 0) {
        version.offer.sale = {{50}, any_time(), any_time()};
      }
      if (!version.deleted && pick(2) == 0) {
        version.hold = {{1000}, version.offer.sale && pick(3) > 0};
      }
      const auto lingers_until = any_time();
      const Circumstances state{pick(5) == 0, has_passed(lingers_until, site.now), has_expired};
      site.put(version, lingers_until);
      Transaction transaction = site.store->write(Store::Durability::lazy);
      site.store->overrides().set_blocked(site.key, id, state.is_blocked, site.now);
      if (!version.deleted && pick(3) == 0) {
        version.market_hold = {pick_from(std::array{Prices::plain, Prices::sale, Prices::both})};
        MarketHolds(*site.store)
            .open({site.key, id, site.store->records().head(site.key, id)->version, "P",
                   version.market_hold->prices},
                  false);
      }
      site.store->feeds().confirm(site.key, site.now - std::chrono::hours(has_expired ? 2 : 0), site.now);
      transaction.commit();
      if (!offline_reason(version, state, site.now)) {
        expected.insert(id);
      }
    }
    std::set<std::string> in_view;
    Published(*site.store).for_each("acme", [&](const PublishedOffer& row) { in_view.insert(row.offer.id); });
    RC_ASSERT(in_view == expected);
    RC_ASSERT(site.store->records().count_online(site.store->feeds().at(site.key), site.now) ==
              std::ssize(expected));
  });
}

TEST_CASE_METHOD(Stored, "the writer keeps a feed's counts right") {
  put(version_of("A"), {}, {MatchKind::gtin, "P"});
  put(version_of("B"));
  CHECK(counts() == std::pair(2, 1));
  put(version_of("A"), now, {MatchKind::gtin, "P"});
  CHECK(counts() == std::pair(1, 0));
  put(version_of("B", true));
  CHECK(counts() == std::pair(0, 0));
}

TEST_CASE_METHOD(Stored,
                 "a new match is counted and put on the stream, and another reason for no match is not") {
  put(version_of("A"));
  const auto touches_after = [&](Match match) {
    Transaction transaction = store->write(Store::Durability::lazy);
    RecordWriter writer(*store, key, now);
    writer.set_match("A", store->records().head(key, "A").value(), match);
    writer.finish();
    transaction.commit();
    return select("SELECT count(*) FROM touches");
  };
  CHECK(touches_after({MatchKind::ambiguous_gtin, ""}) == "0");
  CHECK(touches_after({MatchKind::pin, "P"}) == "1");
  CHECK(counts() == std::pair(1, 1));
}

TEST_CASE_METHOD(Stored, "what is not committed leaves nothing behind") {
  VersionStager stager(*store, key, 1);
  stager.add(version_of("A").offer, nullptr, false, {});
  stager.finish();
  {
    const Transaction abandoned = store->write(Store::Durability::lazy);
    store->feeds().set_paused(key, true);
  }
  REQUIRE(select("SELECT count(*) FROM versions") == "1");
  VersionStager::discard_staged(*store, key);
  CHECK(select("SELECT count(*) FROM versions") == "0");
  CHECK(store->feeds().paused().empty());
}

}  // namespace

}  // namespace pricefeed
