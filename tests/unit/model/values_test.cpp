#include <catch2/catch.hpp>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "model/gtin.hpp"
#include "model/report_json.hpp"

namespace pricefeed {
namespace {

TEST_CASE("a GTIN is the same with or without leading zeros") {
  for (const char* text :
       {"036000291452", "0036000291452", "36000291452", "'036000291452", "0 36000-29145 2"}) {
    CHECK(Gtin::parse(text).value().number() == 36000291452);
  }
  CHECK(Gtin::parse("36000291452")->digits() == "036000291452");
}

TEST_CASE("a ruined GTIN is none") {
  for (const char* text :
       {"8,71234E+12", "0", "0000000000000", "N/A", "036000291453", "17", "100000000000009"}) {
    CAPTURE(text);
    CHECK_FALSE(Gtin::parse(text));
  }
}

TEST_CASE("published text is NFC and trimmed, with plain line ends and no control characters") {
  std::string text;
  assign_clean(text, "\u00A0 Cre\u0300me\r\n\x01two\rthree \x02");
  CHECK(text == "Crème\ntwo\nthree");
  collapse_spaces(text);
  CHECK(text == "Crème two three");
}

TEST_CASE("entities are decoded once, and a plain ampersand stays") {
  std::string text = "B&amp;O &#233;&#xE8; R&D; &amp;lt; &#0; &";
  decode_entities(text);
  CHECK(text == "B&O éè R&D; &lt; &#0; &");
}

TEST_CASE("untrusted text is shown on one line, cut between characters") {
  CHECK(printable("é\n\x1B\xFFééé", 5) == "é \uFFFD\uFFFDé…");
}

TEST_CASE("long text is normalised as short text is, wherever its marks fall") {
  for (std::size_t lead = 0; lead < 200; ++lead) {
    std::string text;
    assign_clean(text, std::string(lead, 'x') + "a\u0302\u0323\u1112\u1161\u11ABe\u0301");
    CHECK(text == std::string(lead, 'x') + "\u1EAD\uD55C\u00E9");
  }
}

TEST_CASE("a report survives being stored") {
  Report report{.shop = "acme", .run = 17, .time = Time(Seconds(1'800'000'000)), .outcome = Outcome::held};
  report.reasons = {{Code::size_shrunk, "Smaller", {3, 4, "a \"b\""}, 61.5, "Approve it."}};
  report.changes = ~Hash{0};
  report.counts = {390, 1, 4, 610, 2, 371, 19};
  add_warning(report.warnings, Code::duplicate_id, 88, "A7", "");
  const Report stored = from_stored_json(to_stored_json(report));
  CHECK(to_json(stored) == to_json(report));
  CHECK(stored.changes == report.changes);
  CHECK(told_to_shop(stored.reasons.at(0)) == "Smaller");
  CHECK(stored.reasons.at(0).message() == "Smaller Approve it.");
  CHECK_THAT(to_json(report),
             Catch::Contains(R"({"code":"duplicate_id","count":1,"examples":[{"line":88,"id":"A7"}]})"));
}

}  // namespace
}  // namespace pricefeed
