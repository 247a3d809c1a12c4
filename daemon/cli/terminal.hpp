#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "base/text/wording.hpp"

namespace pricefeed::cli {

/// Whoever read the output has seen enough, as `head` does.
class OutputClosed : public std::exception {};

/// These write to standard output, and throw when that fails.
void print(std::string_view text);
void print_line(std::string_view text = "");
void flush_output();

template <class First, class... Others>
void print_line(fmt::format_string<const First&, const Others&...> format, const First& first,
                const Others&... others) {
  print_line(fmt::format(format, first, others...));
}

enum class Colour { none = 0, bold = 1, faint = 2, red = 31, green = 32, yellow = 33 };

/// Coloured on a terminal only, and not under $NO_COLOR.
std::string paint(std::string_view text, Colour colour);

/// Prints with `indent` spaces before each line, broken between words to fit a terminal.
void print_wrapped(std::string_view text, std::size_t indent);

/// Whether someone is there to answer.
bool is_interactive();
bool confirm(std::string_view question);

/// Replaces the line of progress on standard error, if that is a terminal. Empty text removes it.
void show_progress(std::string_view text);

/// Rows of cells, printed in aligned columns.
class Table {
 public:
  struct Cell {
    std::string text;
    Colour colour = Colour::none;
  };

  /// A heading that starts with '>' makes its column right-aligned.
  explicit Table(const std::vector<std::string_view>& headings);

  void add(std::vector<Cell> row) { rows_.push_back(std::move(row)); }
  void print() const;

 private:
  std::vector<bool> right_aligned_;
  std::vector<std::vector<Cell>> rows_;
};

}  // namespace pricefeed::cli
