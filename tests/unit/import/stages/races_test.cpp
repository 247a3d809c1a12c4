#include <catch2/catch.hpp>

#include "import/stages/stages.hpp"
#include "installation.hpp"
#include "model/thresholds.hpp"
#include "store/records/record_writer.hpp"

namespace pricefeed {
namespace {

/// An import that has been matched and judged, and has yet to take the write lock.
class Paused {
 public:
  Paused(Installation& site, const std::string& feed)
      : store_(site.settings.site.state_dir, Store::Access::write),
        job_{store_, *site.settings.at(feed), {}, site.options},
        import_(prepare(job_)) {
    judge(job_, import_);
  }

  const Report& report() const { return import_.report; }

  Report finish() {
    commit(job_, import_);
    return import_.report;
  }

 private:
  Store store_;
  ImportJob job_;
  PreparedImport import_;
};

constexpr std::string_view one_product = "id,gtin\nP1,4006381333931\n";
constexpr std::string_view three_products = "id,gtin\nP1,4006381333931\nP2,036000291452\nP3,96385074\n";
constexpr std::string_view two_offers = "id,price,gtin\nA,1,4006381333931\nB,1,036000291452\n";
constexpr std::string_view three_offers =
    "id,price,gtin\nA,1,4006381333931\nB,1,036000291452\nC,1,96385074\n";

TEST_CASE("an import that races the catalogue gives the result of doing them in turn") {
  Installation site("[guards]\nmax_unmatched_percent = 100");
  site.deliver("catalog", one_product);
  site.deliver("acme", two_offers);
  site.import("catalog");
  REQUIRE(site.import("acme").counts.matched == 1);
  site.deliver("catalog", three_products);
  site.deliver("acme", three_offers);

  SECTION("the catalogue commits while the shop is under way") {
    Paused shop(site, "acme");
    REQUIRE(shop.report().counts.matched == 1);
    site.import("catalog");
    CHECK(shop.finish().counts.matched == 3);
  }
  SECTION("the catalogue commits while a shop's first import is under way") {
    site.deliver("bolt", three_offers);
    Paused shop(site, "bolt");
    site.import("catalog");
    CHECK(shop.finish().counts.matched == 3);
    CHECK(site.select("SELECT count(product_id) FROM published_offers WHERE shop = 'bolt'") == "3");
    site.import("acme");
  }
  SECTION("the shop commits while the catalogue is under way") {
    Paused catalog(site, "catalog");
    site.import("acme");
    CHECK(catalog.finish().outcome == Outcome::published);
  }
  CHECK(site.store->feeds().find("acme")->matched == 3);
  CHECK_THAT(site.published(), Catch::Contains("P1") && Catch::Contains("P2") && Catch::Contains("P3"));
}

TEST_CASE("a catalogue is held for matches that were made while it was under way") {
  Installation site;
  site.deliver("catalog", three_products);
  site.deliver("acme", "id,price,gtin\nA,1,4006381333931\n");
  site.import("catalog");
  site.import("acme");
  site.deliver("catalog", "id,gtin\nP1,4006381333931\nP2,000000000000\nP3,00000000\n");
  Paused catalog(site, "catalog");
  REQUIRE(catalog.report().outcome == Outcome::published);
  site.deliver("acme", three_offers);
  site.import("acme");
  CHECK(catalog.finish().outcome == Outcome::held);
}

TEST_CASE("a large shop's new records stay unseen until its commit, and go if there is none") {
  Installation site;
  site.deliver("catalog", three_products);
  site.deliver("acme", three_offers);
  site.import("catalog");
  const FeedKey feed = [&] {
    Paused shop(site, "acme");
    Placements added{site.store->feeds().find("acme")->key};
    while (added.records.size() <= threshold::new_records_per_transaction) {
      const auto number = std::ssize(added.records) + 1;
      added.records.push_back(Placement{records_of(added.feed) + number,
                                        added.texts.add(number == 1 ? "A" : std::to_string(number))});
    }
    RecordWriter(*site.store).stage_new_records(added);
    return added.feed;
  }();
  REQUIRE(site.select("SELECT count(*) > 1000 FROM records") == "1");
  CHECK(site.published().empty());
  CHECK(!site.store->records().head(feed, "A"));

  const Counts counts = site.import("acme").counts;
  CHECK((counts.added == 3 && counts.matched == 3));
  CHECK(site.store->feeds().at(feed).matched == 3);
  CHECK(site.select("SELECT count(*) FROM published_offers WHERE product_id = 'P2'") == "1");
}

TEST_CASE("what is staged stays unseen until its commit") {
  Installation site;
  site.deliver("catalog", three_products);
  site.deliver("acme", two_offers);
  site.import("catalog");
  site.import("acme");
  const std::string before = site.published();
  site.deliver("acme", three_offers);
  Paused shop(site, "acme");
  REQUIRE(site.select("SELECT count(*) FROM batches WHERE position IS NULL") == "1");
  CHECK(site.published() == before);
  shop.finish();
  CHECK(site.published() != before);
}

}  // namespace
}  // namespace pricefeed
