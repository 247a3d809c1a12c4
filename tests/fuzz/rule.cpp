// A first line as a rule, such as `t/REGEXP/REPLACEMENT/DEFAULT`, and the rest as the value that it meets.

#include <stdexcept>

#include "base/text/text.hpp"
#include "feed/mapping/pattern.hpp"
#include "fuzz.hpp"

namespace pricefeed::fuzz {
namespace {

void check(std::string_view text) {
  const std::size_t end = text.find('\n');
  if (end == std::string::npos || find_invalid_utf8(text) != std::string::npos) {
    return;  // Settings and feeds are UTF-8 by the time that they get here.
  }
  try {
    const auto result = Pattern::rule(text.substr(0, end)).apply(text.substr(end + 1));
    require(find_invalid_utf8(result.value_or("")) == std::string::npos, "a rule makes UTF-8 of UTF-8");
  } catch (const std::invalid_argument& error) {
    require(*error.what() != 0, "a refusal says why");
  }
}

}  // namespace
}  // namespace pricefeed::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pricefeed::fuzz::check(pricefeed::fuzz::text_of(data, size));
  return 0;
}
