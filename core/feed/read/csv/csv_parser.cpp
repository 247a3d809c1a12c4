#include <deque>
#include <set>

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "feed/read/csv/csv_cells.hpp"
#include "feed/read/formats.hpp"
#include "feed/read/source_field.hpp"
#include "feed/unpack/workbook/sheet_text.hpp"

namespace pricefeed {
namespace {

/// Exports write `="007"` to keep a spreadsheet from making a number of it.
std::string_view without_text_formula(std::string_view cell) {
  return cell.size() >= 3 && cell.starts_with("=\"") && cell.ends_with('"') ? cell.substr(2, cell.size() - 3)
                                                                            : cell;
}

/// The sources such as `Prijs#2` and `Betalen*` that are the very name of a column, each with that column.
std::map<std::size_t, std::size_t> chosen_columns(const Layout& layout, const Selection& selection) {
  const std::vector<std::string> names = numbered_columns(layout.fields);
  std::map<std::size_t, std::size_t> columns;
  for (std::size_t source = 0; source < selection.sources.size(); ++source) {
    const std::string& written = selection.sources[source];
    if (const auto name = written.find_first_of("*#") != std::string::npos
                              ? std::ranges::find(names, name_key(written), name_key)
                              : names.end();
        name != names.end()) {
      columns[source] = static_cast<std::size_t>(name - names.begin());
    }
  }
  return columns;
}

class CsvParser final : public Parser {
 public:
  CsvParser(const FeedText& text, const Layout& layout, const Selection& selection)
      : text_(text),
        layout_(layout),
        columns_(layout.named_columns()),
        shortest_row_(selection.allows_short_rows ? 1 : SIZE_MAX),
        cells_(layout.delimiter, layout.quote),
        finder_(selection.sources, selection.country, selection.ignored) {
    record_.values.resize(selection.sources.size());
    const auto chosen = chosen_columns(layout, selection);
    for (std::size_t column = 0; column < columns_; ++column) {
      std::vector<std::size_t> sources = finder_.wanting(layout.fields[column]);
      for (const auto& [source, own_column] : chosen) {
        std::erase(sources, source);
        own_column == column ? sources.push_back(source) : void();
      }
      for (const std::size_t source : sources) {
        links_.push_back({column, source, std::ranges::count(selection.amount_sources, source) > 0});
        // A row that ends at its price may be cut off within it.
        if (std::ranges::count(selection.price_sources, source) > 0) {
          shortest_row_ = std::max(shortest_row_, column + 2);
        }
      }
      column_names_.insert(ascii_lower(layout.fields[column]));
    }
    column_names_.erase("");
  }

  std::size_t parse(const Chunk& chunk, const RawRecord& raw) override {
    record_.line = raw.line;
    if (layout_.is_sheet) {  // A value cannot slip into another column here, so a row may have any width.
      std::ranges::replace(sheet_row_ = chunk.bytes_of(raw), sheet_text::line_break, '\n');
      cells_.split_or_refuse(sheet_row_, raw.line, text_);
      return cells_.filled_size() > 0 ? 1 : 0;
    }
    cells_.split_or_refuse(chunk.bytes_of(raw), raw.line, text_);
    const std::size_t filled = cells_.filled_size();
    const bool may_be_short = cells_.size() >= shortest_row_ && cells_.size() <= layout_.fields.size();
    if (filled > 0 && ((cells_.size() != chunk.context.width && !may_be_short) || filled > columns_)) {
      refuse_width(chunk.bytes_of(raw), chunk.context.width);
    }
    return filled > 0 ? 1 : 0;
  }

  const Record& record(std::size_t /*number*/) override {
    check_is_no_other_header();
    record_.clear_values();
    labelled_.clear();
    for (const auto [column, source, is_amount] : links_) {
      record_.add(source, is_amount && layout_.is_sheet ? amount_in(column) : value_in(column));
      if (layout_.is_sheet) {
        note_kind(column);
      }
    }
    std::ranges::sort(record_.literals);
    return record_;
  }

  void for_each_field(const VisitField& visit) override {
    for (std::size_t column = 0; column < columns_; ++column) {
      visit(layout_.fields[column], value_in(column));
    }
  }

  std::vector<std::string> names() const override { return finder_.names(); }

 private:
  struct Link {
    std::size_t column;
    std::size_t source;
    bool is_amount;
  };

  std::string_view value_in(std::size_t column) const {
    return column >= cells_.size() ? ""
           : layout_.is_sheet      ? sheet_text::without_label(sheet_text::without_mark(cells_[column]))
                                   : without_text_formula(cells_[column]);
  }

  /// A number with its label, which may be a currency.
  std::string_view amount_in(std::size_t column) {
    const std::string_view value = value_in(column);
    const std::string_view whole = column < cells_.size() ? sheet_text::without_mark(cells_[column]) : value;
    return whole.size() == value.size()
               ? value
               : labelled_.emplace_back(fmt::format("{} {}", value, whole.substr(value.size() + 1)));
  }

  void note_kind(std::size_t column) {
    if (const std::string_view value = value_in(column); !value.empty() && value != cells_[column]) {
      (cells_[column].front() == sheet_text::number_mark ? record_.literals : record_.errors)
          .push_back(value.data());
    }
  }

  /// Tables that were pasted together may have their columns in another order, and the stock would be the
  /// price.
  void check_is_no_other_header() const {
    std::size_t names = 0;
    bool has_moved = false;
    for (std::size_t column = 0; column < std::min(columns_, cells_.size()); ++column) {
      if (const std::string_view value = value_in(column); !value.empty() && is_digit(value.front())) {
        return;
      }
    }
    for (std::size_t column = 0; column < std::min(columns_, cells_.size()); ++column) {
      if (const std::string name = ascii_lower(trim(value_in(column))); column_names_.contains(name)) {
        ++names;
        has_moved = has_moved || name != ascii_lower(layout_.fields[column]);
      }
    }
    if (names >= 2 && has_moved) {
      throw Refusal(Code::parts_differ,
                    fmt::format("Line {} is a second header, with the columns in another order. Write all "
                                "rows under one header.",
                                record_.line),
                    {record_.line});
    }
  }

  [[noreturn]] void refuse_width(std::string_view bytes, std::size_t width) const {
    const std::string separator =
        layout_.delimiter == '\t' ? "a tab" : fmt::format("\"{}\"", layout_.delimiter);
    const std::string message =
        cells_.size() >= width
            ? fmt::format(
                  "Line {} has {} values, but the header has {}. Quote each value that contains {}, like "
                  "\"this\".",
                  record_.line, cells_.size(), columns_, separator)
            : fmt::format(
                  "Line {} has {}, but {} are expected. Check that the file is not cut off, and quote each "
                  "value that contains a line break.",
                  record_.line, counted(static_cast<std::int64_t>(cells_.size()), "value"), width);
    // No one can tell which separator is the stray one, so the excerpt starts with the row.
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    Place place =
        place_in(line, record_.line, cells_.size() > columns_ ? cells_.offset_of(columns_) : line.size());
    place.excerpt = printable(line, 300);
    throw Refusal(Code::column_count, message, place);
  }

  const FeedText& text_;
  const Layout& layout_;
  std::size_t columns_;
  std::size_t shortest_row_;
  CsvCells cells_;
  std::string sheet_row_;
  std::deque<std::string> labelled_;
  SourceFinder finder_;
  std::vector<Link> links_;
  std::set<std::string> column_names_;  ///< In lower case.
  Record record_;
};

}  // namespace

std::unique_ptr<Parser> open_csv_parser(const FeedText& text, const Layout& layout,
                                        const Selection& selection) {
  return std::make_unique<CsvParser>(text, layout, selection);
}

}  // namespace pricefeed
