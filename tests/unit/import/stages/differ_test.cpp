#include "import/stages/differ.hpp"

#include <catch2/catch.hpp>

namespace pricefeed {
namespace {

using enum HeadTable::Fate;
constexpr Time noon{Seconds(1000)};

/// A is stored with digest 1. B lingers until after noon, C lingered until before, D is removed.
struct Diffing {
  TextPool texts;
  HeadTable heads{std::to_array<Head>({{{1, 1, 1}, "A"},
                                       {{.record = 2, .digest = 2, .lingers_until = noon + Seconds(1)}, "B"},
                                       {{.record = 3, .digest = 3, .lingers_until = noon}, "C"},
                                       {{4, 4}, "D"}}),
                  texts};
  Diff diff;
  RecordComparer differ{heads, diff, noon, Seconds(60)};

  bool take(const std::string& id, Hash digest, Hash source_hash,
            Mapped::Status status = Mapped::Status::usable) {
    MappedRecord record;
    record.mapped.status = status;
    record.mapped.offer.id = id;
    record.digest = digest;
    record.source_hash = source_hash;
    return differ.take(record).has_value();
  }

  std::string removed_at_the_end() {
    std::string ids;
    differ.let_go_of_the_rest([&](HeadTable::Slot slot) { ids += heads.id(slot); });
    return ids;
  }

  HeadTable::Fate fate_of(std::string_view id) { return heads[heads.find(id).value()].fate; }
};

TEST_CASE_METHOD(Diffing, "a record's fate follows from how it is stored") {
  const auto [id, digest, source_hash, fate] =
      GENERATE(table<std::string, Hash, Hash, HeadTable::Fate>({{"A", 1, 10, same},
                                                                {"A", 1, 11, same},
                                                                {"A", 9, 11, changed},
                                                                {"B", 2, 20, same},
                                                                {"C", 3, 30, changed},
                                                                {"D", 4, 40, added},
                                                                {"E", 5, 50, added}}));
  CHECK(take(id, digest, source_hash));
  CHECK(fate_of(id) == fate);
}

TEST_CASE_METHOD(Diffing, "the first record with an id wins it, also when it was passed over") {
  differ.take_known(std::array{MappedBatch::Entry{heads.find("A").value(), 2}});
  CHECK_FALSE(take("A", 9, 11));
  CHECK(fate_of("A") == same);
  CHECK((diff.counts.offers == 1 && diff.counts.skipped == 1 &&
         diff.warnings.at(0).code == Code::duplicate_id));
}

TEST_CASE_METHOD(Diffing, "what the feed lacks is removed, and only what was usable counts as vanished") {
  CHECK(removed_at_the_end() == "ABC");
  CHECK(diff.evidence.vanished.count + diff.evidence.unreadable.count == 1);
}

TEST_CASE_METHOD(Diffing, "an unreadable price lingers for one grace, which does not start anew") {
  for (const char* id : {"A", "B", "C"}) {
    CHECK_FALSE(take(id, 0, 0, Mapped::Status::unreadable_price));
  }
  CHECK(removed_at_the_end() == "C");
  CHECK(heads.deadlines.at(0) == noon + Seconds(60));
  CHECK(heads.deadlines.at(1) == noon + Seconds(1));
}

}  // namespace

}  // namespace pricefeed
