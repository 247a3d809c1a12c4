#include "cli/terminal.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/os/file.hpp"
#include "base/text/text.hpp"

namespace pricefeed::cli {
namespace {

void check_output() {
  if (std::ferror(stdout) != 0) {
    errno == EPIPE ? throw OutputClosed() : throw_errno("cannot write the output");
  }
}

}  // namespace

void print(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  check_output();
}

void print_line(std::string_view text) {
  print(text);
  print("\n");
}

void flush_output() {
  std::fflush(stdout);
  check_output();
}

std::string paint(std::string_view text, Colour colour) {
  static const bool coloured = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  return coloured && colour != Colour::none ? fmt::format("\033[{}m{}\033[0m", static_cast<int>(colour), text)
                                            : std::string(text);
}

void print_wrapped(std::string_view text, std::size_t indent) {
  winsize window{};
  const std::size_t columns = ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0
                                  ? std::min<std::size_t>(window.ws_col, 120)
                                  : std::string::npos;
  print(wrapped(text, columns, indent));
}

bool is_interactive() {
  return isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
}

bool confirm(std::string_view question) {
  print(fmt::format("{} [y/N] ", question));
  flush_output();
  std::string answer;
  std::getline(std::cin, answer);
  answer = ascii_lower(trim(answer));
  return answer == "y" || answer == "yes";
}

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) {
    std::fputs(fmt::format("\r\033[K{}", text).c_str(), stderr);
  }
}

Table::Table(const std::vector<std::string_view>& headings) : rows_(1) {
  for (const std::string_view heading : headings) {
    right_aligned_.push_back(heading.starts_with('>'));
    rows_[0].push_back({std::string(heading.substr(right_aligned_.back() ? 1 : 0)), Colour::faint});
  }
}

void Table::print() const {
  std::vector<std::size_t> widths(right_aligned_.size());
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column].text));
    }
  }
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string text = row[column].text.empty() ? "" : paint(row[column].text, row[column].colour);
      const std::string padding(widths[column] - width_of(row[column].text), ' ');
      line += (right_aligned_[column] ? padding + text : text + padding) + "  ";
    }
    print_line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

}  // namespace pricefeed::cli
