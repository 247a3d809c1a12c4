#pragma once

#include <cstdlib>
#include <sstream>

#include <catch2/catch.hpp>
#include <rapidcheck.h>

namespace pricefeed {

/// Runs a property from a fixed seed. $RC_PARAMS, such as "seed=7 max_success=5000", overrides it. A slow
/// property says what percentage of the cases it gets.
template <class Property>
void check_property(const Property& property, int percent = 100) {
  ::setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  rc::detail::TestParams params = rc::detail::configuration().testParams;
  params.maxSuccess = params.maxSuccess * percent / 100;
  const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, params);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  INFO(message.str());
  REQUIRE(result.template is<rc::detail::SuccessResult>());
}

/// A number below `count` that, unlike RapidCheck's own, spreads evenly from the first case on.
inline std::size_t pick(std::size_t count) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<std::size_t>(0, count));
}

template <class Items>
auto pick_from(const Items& items) {
  return items[pick(std::size(items))];
}

}  // namespace pricefeed
