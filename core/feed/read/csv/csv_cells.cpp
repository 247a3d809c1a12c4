#include "feed/read/csv/csv_cells.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text/text.hpp"

namespace pricefeed {

constexpr std::size_t npos = std::string_view::npos;

std::size_t CsvCells::skip_padding(std::string_view text, std::size_t at) const {
  while (at < text.size() && is_padding(text[at])) {
    ++at;
  }
  return at;
}

std::size_t CsvCells::closing_quote(std::string_view text, std::size_t opening) const {
  std::size_t at = text.find(quote_, opening + 1);
  while (at < text.size() - 1 && text[at + 1] == quote_) {
    at = text.find(quote_, at + 2);
  }
  return at;
}

// It leaps from quote to quote, so that a row which need not be parsed costs little.
std::size_t CsvCells::end_of_row(std::string_view text) const {
  std::size_t end = text.find('\n');
  for (std::size_t at = 0;
       quote_ != 0 && end != npos && (at = text.substr(0, end).find(quote_, at)) != npos;) {
    std::size_t start = at;
    while (start > 0 && is_padding(text[start - 1])) {
      --start;
    }
    if (start > 0 && text[start - 1] != delimiter_) {
      ++at;
      continue;
    }
    if (at = closing_quote(text, at); at == npos) {
      return npos;
    }
    end = at > end ? text.find('\n', at) : end;
    if (at = skip_padding(text, at + 1); at == text.size() || text[at] != delimiter_) {
      break;
    }
  }
  return end;
}

CsvCells::Fault CsvCells::split(std::string_view row) {
  cells_.clear();
  unescaped_.clear();
  unescaped_.reserve(row.size());  // So that it never moves.
  for (std::size_t at = 0; at <= row.size(); ++at) {
    Cell& cell = cells_.emplace_back(Cell{at, {}});
    const std::size_t first = skip_padding(row, at);
    if (quote_ == 0 || first == row.size() || row[first] != quote_) {
      cell.text = row.substr(at, row.find(delimiter_, at) - at);
      at += cell.text.size();
      continue;
    }
    const std::size_t last = closing_quote(row, first);
    if (last == npos) {
      return Fault::open_quote;
    }
    cell.text = unescaped(row.substr(first + 1, last - first - 1));
    if (at = skip_padding(row, last + 1); at < row.size() && row[at] != delimiter_) {
      return Fault::stray_quote;
    }
  }
  return Fault::none;
}

/// The cell's text with one quote for each pair, and LF for CRLF.
std::string_view CsvCells::unescaped(std::string_view quoted) {
  if (quoted.find(quote_) == npos && quoted.find('\r') == npos) {
    return quoted;
  }
  const std::size_t start = unescaped_.size();
  for (std::size_t at = 0; at < quoted.size(); ++at) {
    at += quoted[at] == quote_ || (quoted[at] == '\r' && quoted.substr(at + 1).starts_with('\n')) ? 1U : 0U;
    unescaped_ += quoted[at];
  }
  return std::string_view(unescaped_).substr(start);
}

void CsvCells::split_or_refuse(std::string_view row, std::int64_t line, const FeedText& text) {
  const auto place_at = [&](std::size_t offset) {
    const std::string_view before = row.substr(0, offset);
    const std::size_t start = before.rfind('\n') + 1;
    return place_in(row.substr(start, row.find('\n', start) - start), line + std::ranges::count(before, '\n'),
                    offset - start);
  };
  if (const std::size_t nul = row.find('\0'); nul != npos) {
    refuse_nul(place_at(nul));
  }
  if (const std::size_t invalid = find_invalid_utf8(row); invalid != npos) {
    text.refuse_encoding(place_at(invalid));
  }
  if (const Fault fault = split(row); fault != Fault::none) {
    // Where a quote is missing, the first cell that runs past its line is the likely one.
    const auto next_line = std::ranges::upper_bound(cells_, row.find('\n'), {}, &Cell::offset);
    throw Refusal(
        Code::quote_broken,
        fmt::format("A quoted value in the row at line {0} {1}. Write each quote inside it twice, as in "
                    "{2}27{2}{2} monitor{2}.",
                    line, fault == Fault::open_quote ? "is never closed" : "goes on after its closing quote",
                    quote_),
        place_at(std::prev(next_line)->offset));
  }
}

std::size_t CsvCells::filled_size() const {
  std::size_t filled = size();
  while (filled > 0 && trim(cells_[filled - 1].text).empty()) {
    --filled;
  }
  return filled;
}

bool has_cr_line_ends(std::string_view head) {
  const std::size_t after = head.find_first_not_of('\r', head.find_first_of("\r\n"));
  return after == std::string_view::npos ? head.ends_with('\r') : head[after] != '\n';
}

void refuse_nul(const Place& place) {
  throw Refusal::with_fix(Code::encoding_invalid,
                          "Line {} has a NUL byte, so the file is damaged, or is UTF-16 without a BOM.",
                          place.line)
      .at(place);
}

}  // namespace pricefeed
