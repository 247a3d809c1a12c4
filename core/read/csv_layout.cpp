#include "read/csv_layout.hpp"

#include <algorithm>

#include "model/text.hpp"
#include "read/csv_lines.hpp"
#include "read/csv_splitter.hpp"

namespace pricefeed {
namespace {

constexpr std::size_t most_title_lines = 100;
constexpr std::string_view usual_delimiters = ",;\t|^~";

std::vector<std::string_view> first_lines(std::string& head) {
  if (has_cr_line_ends(head)) {
    std::ranges::replace(head, '\r', '\n');
  }
  std::vector<std::string_view> lines;
  for (std::string_view rest = head; !rest.empty() && lines.size() <= most_title_lines;) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    lines.push_back(line.ends_with('\r') ? line.substr(0, line.size() - 1) : line);
  }
  return lines;
}

/// The cells of the row that starts with the first of these lines; none when it is blank or broken.
std::vector<std::string> names_in(std::span<const std::string_view> lines, char delimiter, char quote) {
  CsvSplitter row(delimiter, quote);
  auto state = row.split(lines.front());
  for (std::size_t next = 1; state == CsvSplitter::State::open && next < lines.size(); ++next) {
    state = row.resume(lines[next]);
  }
  std::vector<std::string> names;
  for (std::size_t cell = 0; state == CsvSplitter::State::complete && cell < row.size(); ++cell) {
    names.emplace_back(trim(row[cell]));
  }
  return std::ranges::all_of(names, &std::string::empty) ? std::vector<std::string>() : names;
}

}  // namespace

Layout detect_csv_layout(const FeedText& text, const ReadOptions& options,
                         const FindEssentials& find_essentials) {
  std::string head = text.head(max_head_size + 1);
  if (const std::size_t nul = head.find('\0'); nul != std::string::npos) {
    refuse_nul(text.around(static_cast<std::int64_t>(nul)).place);
  }
  auto lines = first_lines(head);
  // The last of these lines may be cut off, and a header that is cut off would not be the one that is read.
  const bool is_cut = head.size() > max_head_size && lines.size() <= most_title_lines;
  if (lines.size() > most_title_lines || (is_cut && !head.ends_with('\n'))) {
    lines.pop_back();
  }
  std::string_view delimiters = options.delimiter.empty() ? usual_delimiters : options.delimiter;
  const char quote = options.quote[0];

  // Without an id and a price anywhere, the best guess at the header serves to say what is missing.
  Layout best{.quote = quote};
  std::pair<int, bool> best_merit{-1, false};
  for (std::size_t at = 0; at < lines.size() && best_merit.first < Essentials{true, true}.rank(); ++at) {
    if (at == 0 && lines[0].size() > 4 && ascii_lower(lines[0]).starts_with("sep=")) {
      delimiters = options.delimiter.empty() ? lines[0].substr(4, 1) : delimiters;
      continue;
    }
    const auto line = static_cast<std::int64_t>(at + 1);
    for (const char delimiter : delimiters) {
      auto names = names_in(std::span(lines).subspan(at), delimiter, quote);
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
  if (!best.fields.empty() && best_merit.first < Essentials{true, true}.rank()) {
    // A name may have gone unrecognised because of its encoding.
    const std::string_view header = lines[static_cast<std::size_t>(best.header_line - 1)];
    if (const std::size_t invalid = find_invalid_utf8(header); invalid != std::string_view::npos) {
      text.refuse_encoding(place_in(header, best.header_line, invalid));
    }
  }
  return best;
}

}  // namespace pricefeed
