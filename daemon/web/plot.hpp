#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "web/visit.hpp"

namespace pricefeed::web {

/// A value that holds from its time until the next step. A step without one is a gap.
struct Step {
  Time time;
  std::optional<std::int64_t> value;
};

/// What the partial `plot` takes; nothing when there is no value. The steps are in order, and the last lasts
/// until now.
std::optional<PageData> plot_of(const Visit& visit, std::string_view name, const std::vector<Step>& steps,
                                const std::function<std::string(std::int64_t)>& label);

}  // namespace pricefeed::web
