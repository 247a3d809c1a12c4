#include <set>

#include <catch2/catch.hpp>

#include "installation.hpp"
#include "property.hpp"
#include "store/records/published.hpp"
#include "store/records/record_writer.hpp"
#include "store/records/version_stager.hpp"

namespace pricefeed {
namespace {

/// Writes records for the feed `acme` straight into the store.
struct Stored : Installation {
  Stored() {
    Transaction transaction = store->write(Store::Durability::lazy);
    key = store->feeds().create("acme").key;
    store->feeds().confirm(key, now);
    store->feeds().store_settings(key, "", std::chrono::hours(1), {}, now);
    transaction.commit();
  }

  void put(const Version& version, std::optional<Time> lingers_until = {}, Match match = {},
           bool is_blocked = false) {
    VersionStager stager(*store, key, 1);
    const auto before = store->records().head(key, version.offer.id);
    Placements records{key, now};
    Placement& record =
        records.add(before.value_or(Head{{store->records().last_number(key) + 1}, version.offer.id}));
    record.was = before ? record.was : Presence::absent;
    record.was_matched = record.is_matched();
    record.version = stager.add(version.offer, nullptr, version.deleted);
    record.is_removed = version.deleted;
    record.has_new_version = record.has_new_match = true;
    record.terms = Terms::of(version.offer);
    record.lingers_until = lingers_until.value_or(never);
    record.offline = Offline::of(version.hold, is_blocked && !version.deleted);
    record.match = match.kind;
    record.product = records.texts.add(match.product);
    stager.finish();
    records.batch = stager.batch();
    Transaction transaction = store->write(Store::Durability::lazy);
    RecordWriter(*store).write(records);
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
      if (!version.deleted) {
        const std::array some{Prices::none, Prices::none, Prices::plain, Prices::sale, Prices::both};
        version.hold = {.absurd = pick_from(some), .implausible = pick_from(some)};
      }
      site.put(version, any_time(), {}, pick(5) == 0);
      Transaction transaction = site.store->write(Store::Durability::lazy);
      site.store->feeds().confirm(site.key, site.now - std::chrono::hours(has_expired ? 2 : 0));
      transaction.commit();
      if (!site.store->records()
               .current(site.key, id)
               ->offline_reason(site.store->feeds().at(site.key), site.now)) {
        expected.insert(id);
      }
    }
    std::set<std::string> in_view;
    Published(*site.store).for_each("acme", [&](const PublishedOffer& row) { in_view.insert(row.offer.id); });
    RC_ASSERT(in_view == expected);
    RC_ASSERT(Published(*site.store).count(site.store->feeds().at(site.key)) == std::ssize(expected));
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

TEST_CASE_METHOD(Stored, "what is not committed leaves nothing behind") {
  VersionStager stager(*store, key, 1);
  stager.add(version_of("A").offer, nullptr, false);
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
