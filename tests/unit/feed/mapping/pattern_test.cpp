#include "feed/mapping/pattern.hpp"

#include <re2/re2.h>

#include "property.hpp"

namespace pricefeed {

TEST_CASE("a rule never cuts a character in two") {
  CHECK(Pattern::rule(R"(^(\C))").apply("ab") == "a");
  CHECK_FALSE(Pattern::rule(R"(^(\C))").apply("é").has_value());
  CHECK_FALSE(Pattern::rule(R"(t/\B/x)").apply("aéa").has_value());
}

TEST_CASE("a rule replaces what RE2's own GlobalReplace does") {
  check_property([] {
    const std::string regex =
        pick_from(std::array{"a*", "(a)|b", "", "^a", "a$", "\\b", "é?", "(?m)^", "<[^>]*>|\\s+"});
    std::string text;
    for (std::size_t count = pick(8); count > 0; --count) {
      text += pick_from(std::array{"a", "b", "é", " ", "<", ">", "\n"});
    }
    std::string expected = text;
    RE2::GlobalReplace(&expected, regex, "[\\0]");
    RC_ASSERT(Pattern::rule("t/" + regex + "/[$0]").apply(text).value() == expected);
  });
}

}  // namespace pricefeed
