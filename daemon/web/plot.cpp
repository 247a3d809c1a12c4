#include <fmt/core.h>

#include "web/parts.hpp"

namespace pricefeed::web {

std::optional<PageData> plot_of(const Visit& visit, std::string_view name, const std::vector<Step>& steps,
                                const std::function<std::string(std::int64_t)>& label) {
  // The box in plot.mustache is 1000 by 100.
  constexpr double width = 1000;
  constexpr double top = 10;
  constexpr double bottom = 90;
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = INT64_MIN;
  for (const auto& [time, value] : steps) {
    lowest = std::min(lowest, value.value_or(lowest));
    highest = std::max(highest, value.value_or(highest));
  }
  if (lowest > highest) {
    return std::nullopt;
  }
  const Time start = steps.front().time;
  const Time end = std::max(visit.now, steps.back().time);
  // The last step keeps some width, however new it is.
  const auto x = [&](Time time) {
    return 0.98 * width * static_cast<double>((time - start).count()) /
           static_cast<double>(std::max(end - start, Seconds(1)).count());
  };
  const auto y = [&](std::int64_t value) {
    return lowest == highest ? (top + bottom) / 2
                             : bottom - (bottom - top) * static_cast<double>(value - lowest) /
                                            static_cast<double>(highest - lowest);
  };
  std::string path;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (const auto& [time, value] = steps[at]; value) {
      path += at > 0 && steps[at - 1].value ? fmt::format("V{:.1f}", y(*value))
                                            : fmt::format("M{:.1f} {:.1f}", x(time), y(*value));
      path += fmt::format("H{:.1f}", at + 1 < steps.size() ? x(steps[at + 1].time) : width);
    }
  }
  PageData plot;
  plot.text("name", name)
      .text("path", path)
      .text("highest", label(highest))
      .text("lowest", lowest == highest ? "" : label(lowest));
  return plot.text("latest", steps.back().value ? label(*steps.back().value) : "")
      .text("start", visit.when(start));
}

}  // namespace pricefeed::web
