#include <catch2/catch.hpp>

#include "read/records_in.hpp"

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

TEST_CASE("JSON records may be lines, or be keyed by their ids") {
  CHECK(records_in("{\"id\": 1, \"price\": 2}\n{\"id\": 3, \"price\": 4}\n") == Lines{"1:1=2", "2:3=4"});
  CHECK(records_in(R"({"a": {"id": 1, "price": 2}, "b": {"id": 3, "price": 4}})") == Lines{"1:1=2", "1:3=4"});
}

}  // namespace

}  // namespace pricefeed
