#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "feed/read/feed_text.hpp"

namespace pricefeed {

/// The cells of one row, split by RFC 4180. A quote inside an unquoted cell is text, as in `Monitor 27"`.
class CsvCells {
 public:
  enum class Fault : std::uint8_t {
    none,
    open_quote,   ///< A quoted cell is never closed.
    stray_quote,  ///< A quoted cell goes on after its closing quote.
  };

  /// `quote` is 0 for a file without quoting.
  CsvCells(char delimiter, char quote) : delimiter_(delimiter), quote_(quote) {}

  /// Where the row at the start of `text` has its line feed; npos when that is not within the text.
  std::size_t end_of_row(std::string_view text) const;

  /// Splits a row that has no line end. The cells refer to it.
  Fault split(std::string_view row);

  /// Splits the row at that line of a feed. Throws a Refusal when its encoding or its quoting is wrong.
  void split_or_refuse(std::string_view row, std::int64_t line, const FeedText& text);

  std::size_t size() const { return cells_.size(); }
  std::string_view operator[](std::size_t cell) const { return cells_[cell].text; }
  std::size_t offset_of(std::size_t cell) const { return cells_[cell].offset; }

  /// The number of cells up to the last that is not blank.
  std::size_t filled_size() const;

 private:
  struct Cell {
    std::size_t offset;
    std::string_view text;
  };

  bool is_padding(char c) const { return (c == ' ' || c == '\t') && c != delimiter_; }
  std::size_t skip_padding(std::string_view text, std::size_t at) const;
  std::size_t closing_quote(std::string_view text, std::size_t opening) const;
  std::string_view unescaped(std::string_view quoted);

  char delimiter_;
  char quote_;
  std::vector<Cell> cells_;
  std::string unescaped_;  ///< The text of the cells that differ from how they are written.
};

/// Whether a text that starts like this ends its lines with CR alone, as Excel for the Mac did.
bool has_cr_line_ends(std::string_view head);

[[noreturn]] void refuse_nul(const Place& place);

}  // namespace pricefeed
