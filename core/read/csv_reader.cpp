#include "read/csv_reader.hpp"

#include <fmt/core.h>

#include "model/text.hpp"
#include "model/wording.hpp"
#include "read/csv_lines.hpp"
#include "read/csv_splitter.hpp"
#include "read/source.hpp"

namespace pricefeed {
namespace {

using State = CsvSplitter::State;

/// Exports write `="007"` to keep a spreadsheet from making a number of it.
std::string_view without_text_formula(std::string_view cell) {
  return cell.size() >= 3 && cell.starts_with("=\"") && cell.ends_with('"') ? cell.substr(2, cell.size() - 3)
                                                                            : cell;
}

class CsvReader final : public Reader {
 public:
  CsvReader(const FeedText& text, const Layout& layout, const Selection& selection)
      : text_(text),
        layout_(layout),
        lines_(text),
        row_(layout.delimiter, layout.quote),
        seed_(selection.seed),
        finder_(selection.sources, selection.country, selection.ignored),
        named_width_(layout.fields.size()) {
    record_.values.resize(selection.sources.size());
    while (named_width_ > 0 && layout.fields[named_width_ - 1].empty()) {
      --named_width_;
    }
    for (std::size_t column = 0; column < named_width_; ++column) {
      for (const std::size_t source : finder_.wanting(layout.fields[column])) {
        links_.push_back({column, source});
      }
    }
    skip_to_rows();
  }

  const Record* next(const PassOver& pass_over) override {
    while (const auto line = lines_.next()) {
      if (expect_) {
        expect_(hash_of(lines_.after_next(), seed_));
      }
      record_.line = lines_.number();
      record_.hash = hash_of(*line, seed_);
      if (width_ != 0 && pass_over(record_.hash, record_.line)) {
        continue;
      }
      const std::string_view bytes = split_row(*line);
      if (filled_width() == 0) {
        continue;
      }
      const bool is_first = width_ == 0;
      if (is_first) {
        adopt_width();
      }
      check_width(bytes);
      if (is_first || lines_.number() != record_.line) {
        record_.hash = hash_of(bytes, seed_);
        if (pass_over(record_.hash, record_.line)) {
          continue;
        }
      }
      fill_values();
      return &record_;
    }
    return nullptr;
  }

  void foretell(const std::function<void(Hash)>& expect) override { expect_ = expect; }

  void for_each_field(const VisitField& visit) override {
    for (std::size_t column = 0; column < named_width_; ++column) {
      visit(layout_.fields[column], without_text_formula(row_[column]));
    }
  }

  std::vector<std::string> names() const override { return finder_.names(); }
  bool ended_mid_line() const override { return lines_.ended_mid_line(); }

 private:
  struct Link {
    std::size_t column;
    std::size_t source;
  };

  void skip_to_rows() {
    if (layout_.fields.empty()) {
      return;
    }
    while (lines_.number() + 1 < layout_.header_line) {
      const std::string_view title = lines_.next().value_or("");
      envelope_.add_value(fmt::format("line {}", lines_.number()), title);
    }
    record_.line = layout_.header_line;
    const std::string_view header = split_row(lines_.next().value());
    seed_ = hash_of(header, hash_of(fmt::format("{}{}", layout_.delimiter, layout_.quote), seed_));
  }

  /// Reads on while a quoted cell is open, and returns all the row's bytes.
  std::string_view split_row(std::string_view line) {
    check_encoding(line);
    State state = row_.split(line);
    if (state == State::complete) {
      return line;
    }
    long_row_ = line;
    const std::size_t opened_at = row_.offset_of(row_.size());
    while (state == State::open) {
      const auto more = lines_.next();
      if (!more) {
        refuse_quote(opened_at, "is never closed");
      }
      if (long_row_.size() + more->size() >= max_record_size) {
        refuse_long_row(record_.line);
      }
      check_encoding(*more);
      long_row_.append("\n").append(*more);
      state = row_.resume(*more);
    }
    if (state == State::stray_quote) {
      refuse_quote(opened_at, "goes on after its closing quote");
    }
    return long_row_;
  }

  void check_encoding(std::string_view line) const {
    if (const std::size_t invalid = find_invalid_utf8(line); invalid != std::string_view::npos) {
      text_.refuse_encoding(place_in(line, lines_.number(), invalid));
    }
  }

  /// The number of cells up to the last that is not blank.
  std::size_t filled_width() const {
    std::size_t width = row_.size();
    while (width > 0 && trim(row_[width - 1]).empty()) {
      --width;
    }
    return width;
  }

  /// Some exports end only the header with a separator, which the first row shows. The reverse cannot be
  /// allowed: `A,19,95,` under `id,price,note` would be 19.
  void adopt_width() {
    width_ = row_.size() == named_width_ ? named_width_ : layout_.fields.size();
    seed_ = hash_of(std::to_string(width_), seed_);
  }

  void check_width(std::string_view bytes) const {
    const std::size_t columns = named_width_;
    if (row_.size() == width_ && filled_width() <= columns) {
      return;
    }
    const std::string separator =
        layout_.delimiter == '\t' ? "a tab" : fmt::format("\"{}\"", layout_.delimiter);
    const std::string message =
        row_.size() >= width_
            ? fmt::format(
                  "Line {} has {} values, but the header has {}. Quote each value that contains {}, like "
                  "\"this\".",
                  record_.line, row_.size(), columns, separator)
            : fmt::format(
                  "Line {} has {}, but {} are expected. Check that the file is not cut off, and quote each "
                  "value that contains a line break.",
                  record_.line, counted(static_cast<std::int64_t>(row_.size()), "value"), width_);
    // No one can tell which separator is the stray one, so the excerpt starts with the row.
    const std::string_view line = bytes.substr(0, bytes.find('\n'));
    Place place = place_in(line, record_.line, row_.size() > columns ? row_.offset_of(columns) : line.size());
    place.excerpt = printable(line, 300);
    throw Refusal(Code::column_count, message, place);
  }

  [[noreturn]] void refuse_quote(std::size_t offset, std::string_view fault) const {
    const std::string_view line = std::string_view(long_row_).substr(0, long_row_.find('\n'));
    throw Refusal(
        Code::quote_broken,
        fmt::format("A quoted value in the row at line {0} {1}. Write each quote inside it twice, as in "
                    "{2}27{2}{2} monitor{2}.",
                    record_.line, fault, layout_.quote),
        place_in(line, record_.line, offset));
  }

  void fill_values() {
    record_.clear_values();
    for (const auto [column, source] : links_) {
      record_.add(source, without_text_formula(row_[column]));
    }
  }

  const FeedText& text_;
  const Layout& layout_;
  CsvLines lines_;
  CsvSplitter row_;
  Hash seed_;
  SourceFinder finder_;
  std::vector<Link> links_;
  std::size_t named_width_;  ///< The header's cells up to the last that has a name.
  std::size_t width_ = 0;    ///< Of every row; 0 until the first.
  std::string long_row_;
  Record record_;
  std::function<void(Hash)> expect_;
};

}  // namespace

std::unique_ptr<Reader> open_csv_reader(const FeedText& text, const Layout& layout,
                                        const Selection& selection) {
  return std::make_unique<CsvReader>(text, layout, selection);
}

}  // namespace pricefeed
