#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pricefeed {

/// Splits lines into cells by RFC 4180. A quote inside an unquoted cell is text, as in `Monitor 27"`.
class CsvSplitter {
 public:
  enum class State : std::uint8_t {
    complete,
    open,         ///< A quoted cell goes on in the next line.
    stray_quote,  ///< A quoted cell goes on after its closing quote.
  };

  /// `quote` is 0 for a file without quoting.
  CsvSplitter(char delimiter, char quote) : delimiter_(delimiter), quote_(quote) {}

  /// Starts a row.
  State split(std::string_view line);

  /// Goes on with a row that is open.
  State resume(std::string_view line);

  std::size_t size() const { return cells_.size(); }
  std::string_view operator[](std::size_t cell) const;

  /// Where a cell began in its line. The cell at fault in a row that is not complete is number `size()`.
  std::size_t offset_of(std::size_t cell) const { return cell < size() ? cells_[cell].offset : offset_; }

 private:
  struct Cell {
    std::size_t offset;
    std::size_t text_end;
  };

  State scan(std::string_view line, bool quoted);
  std::size_t skip_padding(std::string_view line, std::size_t at) const;
  std::size_t take_quoted(std::string_view line, std::size_t at);

  char delimiter_;
  char quote_;
  std::string text_;
  std::vector<Cell> cells_;
  std::size_t offset_ = 0;
};

}  // namespace pricefeed
