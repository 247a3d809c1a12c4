#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "feed/mapping/amount.hpp"
#include "feed/mapping/dates.hpp"
#include "feed/mapping/vocabulary.hpp"
#include "property.hpp"

namespace pricefeed {
namespace {

using ShopHealth = std::pair<std::string, std::string>;

TEST_CASE("an amount is read in each way that shops write it") {
  const std::vector<ShopHealth> cases{
      {"19,95", "19.95"},           {"7,50", "7.50"},
      {"1.299,00 €", "1299.00"},    {"1 299,00", "1299.00"},
      {"EUR 1,299.00", "1299.00"},  {"19,-", "19.00"},
      {"1.299,-", "1299.00"},       {"1\u00A0299", "1299.00"},
      {"1'299.50", "1299.50"},      {"1.144.000", "1144000.00"},
      {"1,23,456.00", "123456.00"}, {".99", "0.99"},
      {"Rs.799", "799.00"},         {"0.500", "0.50"},
      {"1234.567", "1234.567"},     {"19.989999999", "19.99"},
  };
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    const Amount amount = parse_amount(text).value();
    CHECK(amount.ambiguous == 0);
    CHECK(to_string(amount.value) == expected);
  }
}

TEST_CASE("what is not one amount is not read") {
  for (const char* text :
       {"", "ask", "10.0.00.00", "1,2,3", "12 50", "10-20", "1.2E+3", "1.299.00", "1,299,00", "19,95,-",
        "8712345678906", "12\n500", "1 299.000,00", "99999999999999999999999"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_amount(text));
  }
}

TEST_CASE("three digits after a lone separator depend on the decimal mark") {
  const Amount amount = parse_amount("1,299").value();
  CHECK(amount.mark == 0);
  CHECK(to_string(amount.read_with(',')) == "1.299");
  CHECK(to_string(amount.read_with('.')) == "1299.00");
}

TEST_CASE("any amount in any style is read back exactly") {
  check_property([] {
    const auto cents = static_cast<std::int64_t>(pick(pick(2) == 0 ? 200'000 : 10'000'000'000));
    const auto [group, mark] =
        pick_from(std::vector<ShopHealth>{{",", "."}, {".", ","}, {" ", ","}, {"'", "."}, {"", ","}});
    std::string text;
    for (const char c : grouped(cents / 100)) {
      text += c == ',' ? group : std::string(1, c);
    }
    RC_ASSERT(parse_amount(fmt::format("{}{}{:02}", text, mark, cents % 100)).value().value.e4 ==
              cents * 100);
  });
}

TEST_CASE("a time keeps its offset, and a date is a whole day in the zone") {
  cctz::time_zone zone;
  REQUIRE(cctz::load_time_zone("Europe/Amsterdam", &zone));
  const std::vector<ShopHealth> cases{
      {"2027-03-01T09:30-08:00", "2027-03-01T17:30:00Z"},
      {"2027-03-01T09:30-0800", "2027-03-01T17:30:00Z"},
      {"2027-03-01T09:30:15.5Z", "2027-03-01T09:30:15Z"},
      {"2027-03-01 09:30:15", "2027-03-01T08:30:15Z"},
      {"2027-03-28", "2027-03-28T22:00:00Z"},
      {"2027-02-30", ""},
      {"01-03-2027", ""},
      {"01/03/2027", ""},
      {"1.3.27", "2027-03-01T23:00:00Z"},
      {"27-03-01", "2027-03-01T23:00:00Z"},
      {"27-03-26", ""},
      {"3/13/27, 1:05 PM", "2027-03-13T12:05:00Z"},
      {"01.03.2027", "2027-03-01T23:00:00Z"},
      {"13/03/2027 9:30", "2027-03-13T08:30:00Z"},
      {"3/13/2027", "2027-03-13T23:00:00Z"},
      {"2027/03/01", "2027-03-01T23:00:00Z"},
      {"1 Mar 2027", "2027-03-01T23:00:00Z"},
      {"2027-03-01T25:00", ""},
  };
  for (const auto& [text, expected] : cases) {
    const auto time = parse_time(text, DayEdge::end, zone);
    CHECK((time ? to_iso(*time) : "") == expected);
  }
}

TEST_CASE("availability goes by whole phrases") {
  const std::vector<ShopHealth> cases{
      {"Op voorraad", "in_stock"},
      {"Niet op voorraad", "out_of_stock"},
      {"Binnenkort op voorraad", ""},
      {"https://schema.org/InStock", "in_stock"},
      {"Auf Lager, Lieferzeit 2-4 Werktage", "in_stock"},
      {"pre-order", "preorder"},
      {"TRUE", "in_stock"},
      {"0", "out_of_stock"},
      {"10+", "in_stock"},
      {"-2", "out_of_stock"},
      {"3 days", ""},
  };
  for (const auto& [text, expected] : cases) {
    CAPTURE(text);
    CHECK(availability_of(text) == expected);
  }
}

}  // namespace
}  // namespace pricefeed
