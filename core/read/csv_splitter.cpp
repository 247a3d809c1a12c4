#include "read/csv_splitter.hpp"

#include <algorithm>

namespace pricefeed {

constexpr std::size_t npos = std::string_view::npos;

CsvSplitter::State CsvSplitter::split(std::string_view line) {
  text_.clear();
  cells_.clear();
  return scan(line, false);
}

CsvSplitter::State CsvSplitter::resume(std::string_view line) {
  text_ += '\n';
  return scan(line, true);
}

std::string_view CsvSplitter::operator[](std::size_t cell) const {
  const std::size_t begin = cell == 0 ? 0 : cells_[cell - 1].text_end;
  return {text_.data() + begin, cells_[cell].text_end - begin};
}

CsvSplitter::State CsvSplitter::scan(std::string_view line, bool quoted) {
  for (std::size_t at = 0;; ++at, quoted = false) {
    if (!quoted) {
      offset_ = at;
      const std::size_t first = skip_padding(line, at);
      quoted = quote_ != 0 && first < line.size() && line[first] == quote_;
      at = quoted ? first + 1 : at;
    }
    if (quoted) {
      at = take_quoted(line, at);
      if (at == npos) {
        return State::open;
      }
      at = skip_padding(line, at);
      if (at < line.size() && line[at] != delimiter_) {
        return State::stray_quote;
      }
    } else {
      const std::size_t end = std::min(line.find(delimiter_, at), line.size());
      text_.append(line, at, end - at);
      at = end;
    }
    cells_.push_back({offset_, text_.size()});
    if (at == line.size()) {
      return State::complete;
    }
  }
}

std::size_t CsvSplitter::skip_padding(std::string_view line, std::size_t at) const {
  while (at < line.size() && (line[at] == ' ' || line[at] == '\t') && line[at] != delimiter_) {
    ++at;
  }
  return at;
}

/// Returns the position after the closing quote, or npos when the line ends first.
std::size_t CsvSplitter::take_quoted(std::string_view line, std::size_t at) {
  for (;;) {
    const std::size_t quote = line.find(quote_, at);
    text_.append(line, at, quote - at);
    if (quote == npos) {
      return npos;
    }
    if (quote + 1 == line.size() || line[quote + 1] != quote_) {
      return quote + 1;
    }
    text_ += quote_;
    at = quote + 2;
  }
}

}  // namespace pricefeed
