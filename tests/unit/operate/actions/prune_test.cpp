#include <catch2/catch.hpp>

#include "installation.hpp"
#include "operate/actions/housekeeping.hpp"
#include "operate/inspect/history.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {
namespace {

using Days = std::chrono::days;

struct Pruned : Installation {
  Pruned()
      : Installation(
            "[guards]\nmax_shrink_percent = 100\nmax_removed_percent = 100\nmax_unmatched_percent = 100") {}

  void import_after(int days, const std::string& rows) {
    now += Days(days);
    deliver("acme", header + rows);
    REQUIRE(is_accepted(import("acme").outcome));
  }

  bool prune_after(int days) {
    now += Days(days);
    return prune(*store, store->feeds().find("acme").value(), Days(90), now, {});
  }

  std::string header = "id,price\n";

  std::string versions() const {
    return select("SELECT group_concat(id || number, ' ') FROM (SELECT * FROM versions ORDER BY id)");
  }
};

TEST_CASE_METHOD(Pruned, "a version's age runs from when it was replaced, and a current one stays") {
  import_after(0, "A,1\nB,1\nC,1\nD,1\n");
  import_after(200, "A,2\nB,1\n");
  import_after(10, "A,2\nB,1\nD,1\n");
  const std::string online = published();
  prune_after(79);
  CHECK(versions() == "A1 A2 B1 C1 C2 D1 D2 D3");
  prune_after(1);
  CHECK(versions() == "A1 A2 B1 D2 D3");  // The row of A1 has the texts of A2.
  prune_after(1000);
  CHECK(versions() == "A1 A2 B1 D3");
  CHECK(published() == online);
  CHECK(select("SELECT count(*) FROM heads") == "3");
  CHECK(select("SELECT count(*) FROM runs") == "1");
  import_after(0, "A,2\nB,1\nC,1\nD,1\n");
  CHECK(versions() == "A1 A2 B1 C1 D3");
}

TEST_CASE_METHOD(Pruned, "texts are stored once, and go with the last version that has them") {
  header = "id,price,description\n";
  for (const char* row : {"A,1,Old\n", "A,2,Old\n", "A,3,Old\n", "A,3,New\n", "A,4,New\n"}) {
    import_after(10, row);
  }
  CHECK(select("SELECT group_concat(description) FROM versions") == "Old,New");
  const auto history = [&] {
    std::string text;
    for (const PastVersion& past : history_of(*store, store->feeds().find("acme")->key, "A")) {
      text += std::to_string(past.version.number) + past.version.offer.description;
    }
    return text;
  };
  for (const auto& [days, rows, kept] : {std::tuple{60, "A1 A2 A3 A4 A5", "2Old3Old4New5New"},
                                         {10, "A1 A3 A4 A5", "3Old4New5New"},
                                         {10, "A4 A5", "4New5New"},
                                         {10, "A4 A5", "5New"}}) {
    prune_after(days);
    CHECK(versions() == rows);
    CHECK(history() == kept);
  }
}

TEST_CASE_METHOD(Pruned, "a batch of many transactions is pruned whole") {
  header = "id,price,title\n";
  for (const char* price : {",1,Old\n", ",2,New\n"}) {
    std::string rows;
    for (int id = 0; id < 25'000; ++id) {
      rows += std::to_string(id) + price;
    }
    import_after(0, rows);
  }
  prune_after(90);
  CHECK(select("SELECT count(*) || ' at ' || min(price) FROM versions") == "25000 at 20000");
  CHECK(select("SELECT count(*) FROM batches") == "1");
}

TEST_CASE_METHOD(Pruned, "a feed that is being imported is left alone") {
  import_after(0, "A,1\n");
  const FeedLock lock(store->folder(), "acme");
  CHECK_FALSE(prune_after(0));
}

}  // namespace
}  // namespace pricefeed
