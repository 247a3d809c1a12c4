#include "mapping/pattern.hpp"

#include "property.hpp"

namespace pricefeed {

TEST_CASE("a rule never cuts a character in two") {
  CHECK(Pattern::rule(R"(^(\C))").apply("ab") == "a");
  CHECK_FALSE(Pattern::rule(R"(^(\C))").apply("é").has_value());
  CHECK_FALSE(Pattern::rule(R"(t/\B/x)").apply("aéa").has_value());
}

}  // namespace pricefeed
