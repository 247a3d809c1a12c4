#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "feed/read/csv/csv_cells.hpp"
#include "feed/read/formats.hpp"

namespace pricefeed {
namespace {

class CsvSplitter final : public Splitter {
 public:
  CsvSplitter(const FeedText& text, const Layout& layout)
      : text_(text),
        layout_(layout),
        window_(text, has_cr_line_ends(text.head(max_head_size))),
        cells_(layout.delimiter, layout.quote),
        context_{hash_of(fmt::format("{}{}", layout.delimiter, layout.quote))} {
    const CsvCells unquoted(layout.delimiter, 0);
    while (!layout.fields.empty() && next_line_ < layout.header_line) {
      const std::string_view title = next_row(unquoted).value();
      envelope_.add_value(fmt::format("line {}", line_), title);
    }
    if (const auto header = layout.fields.empty() ? std::nullopt : next_row(cells_)) {
      cells_.split_or_refuse(*header, line_, text_);
      context_.seed = hash_of(*header, context_.seed);
    }
    has_header_ = true;
  }

 private:
  void fill(Chunk& chunk) override {
    for (std::optional<std::string_view> row; !chunk.is_full() && (row = next_row(cells_));) {
      if (context_.width != 0 || adopt_width(*row)) {
        chunk.context.seed = context_.seed;
        chunk.context.width = context_.width;
        chunk.add(*row, line_, 0);
      }
    }
  }

  /// The next row without its line end. It is valid until the next call.
  std::optional<std::string_view> next_row(const CsvCells& syntax) {
    std::size_t end = 0;
    while ((end = end_of_row(syntax)) == std::string_view::npos && ahead().size() < max_record_size &&
           window_.advance(position_)) {
    }
    std::string_view row = ahead().substr(0, end);
    line_ = next_line_;
    if (row.size() >= max_record_size) {
      throw Refusal::with_fix(Code::record_too_large, "The row at line {} is over 16 MiB.", line_)
          .at({line_});
    }
    if (end == std::string_view::npos && row.empty()) {
      return std::nullopt;
    }
    ended_mid_line_ = end == std::string_view::npos && !row.ends_with('\r') && !trim(row).empty();
    position_ += std::ssize(ahead().substr(0, row.size() + 1));
    next_line_ = window_.line_at(position_);
    row.remove_suffix(row.ends_with('\r') ? 1 : 0);
    return layout_.has_end_marks ? without_end_mark(row) : row;
  }

  /// The position of the row's last byte: its line feed, or the end of its mark.
  std::size_t end_of_row(const CsvCells& syntax) const {
    const std::size_t mark = layout_.has_end_marks ? ahead().find(end_mark) : std::string_view::npos;
    const std::size_t marked_end = mark == std::string_view::npos ? mark : mark + end_mark.size() - 1;
    const bool needs_mark = layout_.has_end_marks && has_header_;
    return needs_mark ? marked_end : std::min(marked_end, syntax.end_of_row(ahead()));
  }

  /// Also drops the line break that follows the mark of the row before.
  std::string_view without_end_mark(std::string_view row) {
    const std::size_t start = std::min(row.find_first_not_of("\r\n"), row.size());
    line_ += std::ranges::count(row.substr(0, start), '\n');
    row.remove_prefix(start);
    return row.substr(0, row.rfind(end_mark.substr(0, end_mark.size() - 1)));
  }

  std::string_view ahead() const { return window_.view(position_, window_.end()); }

  /// Some exports end only the header with a separator, which the first row shows. Returns false for a blank
  /// row, which shows nothing.
  bool adopt_width(std::string_view row) {
    cells_.split_or_refuse(row, line_, text_);
    if (cells_.filled_size() == 0) {
      return false;
    }
    context_.width = cells_.size() == layout_.named_columns() ? cells_.size() : layout_.fields.size();
    context_.seed = hash_of(std::to_string(context_.width), context_.seed);
    return true;
  }

  const FeedText& text_;
  const Layout& layout_;
  TextWindow window_;
  CsvCells cells_;
  ChunkContext context_;
  bool has_header_ = false;
  std::int64_t position_ = 0;
  std::int64_t line_ = 0;  ///< Where the last row started.
  std::int64_t next_line_ = 1;
};

}  // namespace

std::unique_ptr<Splitter> open_csv_splitter(const FeedText& text, const Layout& layout) {
  return std::make_unique<CsvSplitter>(text, layout);
}

}  // namespace pricefeed
