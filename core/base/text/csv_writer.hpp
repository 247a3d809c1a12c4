#pragma once

#include <string>
#include <string_view>

namespace pricefeed {

inline constexpr std::string_view formula_starts = "=+-@\t\r";

/// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. All text is quoted,
/// so that one which splits at another separator finds no cell inside it.
inline std::string csv_text(std::string_view text) {
  std::string quoted = text.find_first_of(formula_starts) == 0 ? "\"'" : "\"";
  for (const char c : text) {
    quoted.append(c == '"' ? 2 : 1, c);
  }
  return quoted + '"';
}

/// Takes that apostrophe off a cell that is read back.
inline std::string from_csv_text(const std::string& cell) {
  return cell.substr(cell.starts_with('\'') && cell.find_first_of(formula_starts) == 1 ? 1 : 0);
}

}  // namespace pricefeed
