#pragma once

#include <string_view>

// A sheet is turned into text with a line for each row and a tab between the cells. Nothing is quoted.
namespace pricefeed::sheet_text {

inline constexpr char number_mark = '\x01';  ///< Starts a cell that has a number, with a decimal point.
inline constexpr char error_mark = '\x02';   ///< Starts a cell that has an error, such as #N/A.
inline constexpr char line_break = '\x03';   ///< Stands for a line break within a cell.
inline constexpr char label_mark = '\x04';   ///< Stands between a number and other text in its format.

inline std::string_view without_label(std::string_view cell) {
  return cell.substr(0, cell.find(label_mark));
}

inline std::string_view without_mark(std::string_view cell) {
  return cell.substr(cell.starts_with(number_mark) || cell.starts_with(error_mark) ? 1 : 0);
}

}  // namespace pricefeed::sheet_text
