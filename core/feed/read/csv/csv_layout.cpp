#include <algorithm>

#include <fmt/format.h>
#include <libfccp/csv.h>
#include <re2/re2.h>

#include "base/text/text.hpp"
#include "feed/read/csv/csv_cells.hpp"
#include "feed/read/formats.hpp"
#include "feed/unpack/workbook/sheet_text.hpp"

namespace pricefeed {
namespace {

constexpr std::size_t most_title_lines = 100;
constexpr std::string_view usual_delimiters = ",;\t|^~";

std::vector<std::string> first_lines(std::string head) {
  static const RE2 marked_end(std::string(end_mark) + R"([ \r]*\n?)", RE2::Latin1);
  RE2::GlobalReplace(&head, marked_end, "\n");
  if (has_cr_line_ends(head)) {
    std::ranges::replace(head, '\r', '\n');
  }
  // LineReader looks past a last line that has no line feed.
  head += head.empty() || head.ends_with('\n') ? "" : "\n";
  io::LineReader reader("", head.data(), head.data() + head.size());
  std::vector<std::string> lines;
  for (const char* line = nullptr;
       lines.size() <= most_title_lines && (line = reader.next_line()) != nullptr;) {
    lines.emplace_back(line);
  }
  return lines;
}

/// The cells of the row that `text` starts with; none when it is blank or broken.
std::vector<std::string> names_in(std::string_view text, char delimiter, char quote) {
  CsvCells row(delimiter, quote);
  const bool has_names =
      row.split(text.substr(0, row.end_of_row(text))) == CsvCells::Fault::none && row.filled_size() > 0;
  std::vector<std::string> names;
  for (std::size_t cell = 0; has_names && cell < row.size(); ++cell) {
    names.emplace_back(trim(row[cell]));
  }
  return names;
}

/// True if every row ends in one empty cell more than the header has. In `A,19,95,` under `id,price,note`
/// that cell is the note, so one row must be free of what could be an amount that was split at its comma.
bool has_extra_empty_cell(const Layout& layout, std::span<const std::string> rows) {
  static const RE2 split_amount(R"((?:^|,)[^\d,]{0,5}\d[\d. ]{0,8},(?:\d\d?|\d{3}(?:\.\d+)?|-)[^\d,]{0,5},)",
                                RE2::Latin1);
  bool is_shown = false;
  for (const std::string& row : rows) {
    const auto cells = names_in(row + "\n", layout.delimiter, layout.quote);
    if (cells.size() == layout.fields.size() + 1 && cells.back().empty()) {
      is_shown = is_shown || layout.delimiter != ',' || !RE2::PartialMatch(row, split_amount);
    } else if (&row == rows.data() && !cells.empty()) {
      return false;  // The parser holds all other rows to the first.
    }
  }
  return is_shown;
}

}  // namespace

Layout detect_csv_layout(const FeedText& text, const ReadOptions& options,
                         const FindEssentials& find_essentials) {
  const std::string head = text.head(max_head_size + 1);
  if (const std::size_t nul = head.find('\0'); nul != std::string::npos) {
    refuse_nul(text.around(static_cast<std::int64_t>(nul)).place);
  }
  auto lines = first_lines(head);
  // The last of these lines may be cut off, and a header that is cut off would not be the one that is read.
  const bool is_cut = head.size() > max_head_size && lines.size() <= most_title_lines;
  if (lines.size() > most_title_lines || (is_cut && !head.ends_with('\n') && !head.ends_with('\r'))) {
    lines.pop_back();
  }
  std::string_view delimiters = options.delimiter.empty() ? usual_delimiters : options.delimiter;
  const char quote = options.quote[0];

  // Without an id and a price anywhere, the best guess at the header serves to say what is missing.
  Layout best{.quote = quote};
  std::pair<int, bool> best_merit{-1, false};
  for (std::size_t at = 0; at < lines.size() && best_merit.first < IdAndPriceNames{true, true}.rank(); ++at) {
    if (at == 0 && lines[0].size() > 4 && ascii_lower(lines[0]).starts_with("sep=")) {
      delimiters = options.delimiter.empty() ? std::string_view(lines[0]).substr(4, 1) : delimiters;
      continue;
    }
    const auto line = static_cast<std::int64_t>(at + 1);
    const std::string rest = fmt::format("{}\n", fmt::join(std::span(lines).subspan(at), "\n"));
    for (const char delimiter : delimiters) {
      auto names = names_in(rest, delimiter, quote);
      const std::pair merit{find_essentials(names, Format::csv).rank(), names.size() > 1};
      const bool wider = merit == best_merit && line == best.header_line && names.size() > best.fields.size();
      if (!names.empty() && (merit > best_merit || wider)) {
        best = {Format::csv, std::move(names), delimiter, quote, line};
        best_merit = merit;
      }
    }
  }
  if (is_cut && best_merit < std::pair(0, true)) {
    throw Refusal(Code::record_too_large,
                  "No header ends within the file's first 256 KiB. Check that the file has a "
                  "header, and that its lines end.",
                  {std::ssize(lines) + 1});
  }
  if (!best.fields.empty() && best_merit.first < IdAndPriceNames{true, true}.rank()) {
    // A name may have gone unrecognised because of its encoding.
    const std::string_view header = lines[static_cast<std::size_t>(best.header_line - 1)];
    if (const std::size_t invalid = find_invalid_utf8(header); invalid != std::string_view::npos) {
      text.refuse_encoding(place_in(header, best.header_line, invalid));
    }
  }
  best.has_end_marks = head.find(end_mark) != std::string::npos;
  if (!best.fields.empty() &&
      has_extra_empty_cell(best, std::span(lines).subspan(static_cast<std::size_t>(best.header_line)))) {
    best.fields.emplace_back();
  }
  return best;
}

Layout detect_sheet_layout(const FeedText& text, const FindEssentials& find_essentials) {
  const auto as_names = [](std::span<const std::string> cells) {
    std::vector<std::string> names;
    for (const std::string& cell : cells) {
      std::ranges::replace(names.emplace_back(sheet_text::without_label(sheet_text::without_mark(cell))),
                           sheet_text::line_break, ' ');
    }
    return names;
  };
  const ReadOptions options{.delimiter = "\t", .quote = ""};
  Layout layout = detect_csv_layout(text, options, [&](std::span<const std::string> cells, Format format) {
    return find_essentials(as_names(cells), format);
  });
  layout.fields = as_names(layout.fields);
  layout.is_sheet = true;
  layout.has_end_marks = false;
  return layout;
}

}  // namespace pricefeed
