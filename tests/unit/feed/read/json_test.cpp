#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "feed/read/records_in.hpp"
#include "property.hpp"

namespace pricefeed {
namespace {

TEST_CASE("JSON records far into a file are cut where they end, whatever they hold") {
  const auto [rest, expected] = GENERATE(table<std::string, Lines>({
      {R"({"id": "}\"{", "x": [{"y": "\\"}], "price": 7.10}]})", {"20002:}\"{=7.10"}},
      {R"({"id": 1, "price": [1, 2]}], "more": [{"id": 2}]})", {"20002:1=1|2"}},
      {R"({"variants": [{"id": "A", "price": 1}, {"id": "B", "price": 2}]}]})", {"20002:A=1", "20002:B=2"}},
      {"{\"id\": 1},\n{\"id\": 2,}]}", {"20002:1=", "json_malformed at 20003"}},
      {"{\"id\": 1}\n{\"id\": 2}]}", {"20002:1=", "json_malformed at 20003"}},
      {"{\"id\": \"\xFF\"}]}", {"encoding_invalid at 20002"}},
      {"{\"id\": 1}", {"20002:1=", "json_malformed at 20002"}},
  }));
  CHECK(after_many(records_in("{\"items\": [\n" + repeated("{\"id\": \"X\", \"price\": 5},\n") + rest)) ==
        expected);
}

TEST_CASE("a JSON record is read exactly when it is valid, wherever its escapes fall") {
  constexpr auto pieces = std::to_array<std::string_view>(
      {R"(\\)", R"(\")", "\\", "\"", "}", "{", "[", "x", R"(\u00e9)", R"(\ud800)", "\n", "\", \"k\": \""});
  constexpr auto values =
      std::to_array<std::string_view>({"1", "-0.5e3", "01", "1.", "1e999", "null", "nul", "true", "truth",
                                       "[1,]", "[[], {}]", "1 2", "-", "12345678901234567890123"});
  check_property([&] {
    std::string record = R"({"id": "A", "price": 1, "d": ")" + std::string(pick(70), 'x');
    for (std::size_t count = pick(4); count > 0; --count) {
      record += pick_from(pieces);
    }
    record += fmt::format(R"(", "v": {}}})", pick_from(values));
    std::string text;
    for (int line = 0; line < 200; ++line) {
      text += fmt::format("{{\"id\": \"X\", \"price\": 5, \"d\": \"{:700}\"}}\n", "");
    }
    RC_LOG() << record;
    // Half a surrogate pair and a huge number are valid, though that library refuses them.
    std::string tamed = record;
    RE2::GlobalReplace(&tamed, "ud800", "u0041");
    RE2::GlobalReplace(&tamed, "1e999", "1e99");
    RC_ASSERT((records_in(text + record).back() == "201:A=1") == nlohmann::json::accept(tamed));
  });
}

TEST_CASE("JSON records may be lines, or be keyed by their ids") {
  CHECK(records_in("{\"id\": 1, \"price\": 2}\n{\"id\": 3, \"price\": 4}\n") == Lines{"1:1=2", "2:3=4"});
  CHECK(records_in(R"({"a": {"id": 1, "price": 2}, "b": {"id": 3, "price": 4}})") == Lines{"1:1=2", "1:3=4"});
}

}  // namespace

}  // namespace pricefeed
