#include "read/sheet_choice.hpp"

#include <algorithm>

#include "read/formats.hpp"
#include "text/wording.hpp"

namespace pricefeed {

namespace {

std::string names_of(std::span<const Part> sheets) {
  std::vector<std::string> names;
  std::ranges::transform(sheets, std::back_inserter(names),
                         [](const Part& sheet) { return '"' + sheet.sheet + '"'; });
  return listed(names);
}

/// Higher for a sheet that is more like a feed. A hidden one may hold old or purchase prices, and is the
/// least.
std::tuple<bool, int, bool> merit_of(const File& file, const Part& sheet,
                                     const FindEssentials& find_essentials) {
  try {
    const FeedText text(file, "UTF-8", sheet);
    const Layout layout = detect_sheet_layout(text, find_essentials);
    Chunk chunk;
    return {!sheet.is_hidden, find_essentials(layout.fields, layout.format).rank(),
            Splitter::open(text, layout)->next(chunk)};
  } catch (const Refusal&) {
    return {!sheet.is_hidden, -1, false};
  }
}

}  // namespace

std::vector<Part> choose_sheets(const File& file, std::span<const Part> sheets, const std::string& pattern,
                                const FindEssentials& find_essentials) {
  std::vector<Part> chosen;
  if (!pattern.empty()) {
    std::ranges::copy_if(sheets, std::back_inserter(chosen), [&](const Part& sheet) {
      return fits_pattern(sheet.sheet, trim(pattern)) &&
             (!sheet.is_hidden || pattern.find('*') == std::string::npos);
    });
    if (chosen.empty()) {
      throw Refusal(Code::sheet_unclear, fmt::format("The workbook has no sheet \"{}\". Its sheets are {}.",
                                                     printable(pattern), names_of(sheets)));
    }
    return chosen;
  }
  std::tuple best{false, -2, false};
  for (const Part& sheet : sheets) {
    if (const auto merit = merit_of(file, sheet, find_essentials); merit >= best) {
      chosen.resize(std::exchange(best, merit) == merit ? chosen.size() : 0);
      chosen.push_back(sheet);
    }
  }
  if (chosen.size() > 1 && std::get<int>(best) == Essentials{true, true}.rank() && std::get<2>(best)) {
    Refusal refusal =
        Refusal::with_fix(Code::sheet_unclear, "Several sheets could be the feed: {}.", names_of(chosen));
    refusal.reason.hint =
        R"(Or set sheet under [feed] to the name of one, or to "*" for all visible sheets.)";
    throw Refusal(refusal);
  }
  return {chosen.front()};
}

}  // namespace pricefeed
