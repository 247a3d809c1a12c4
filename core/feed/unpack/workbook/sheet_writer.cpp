#include "feed/unpack/workbook/sheet_writer.hpp"

#include "base/text/text.hpp"
#include "feed/unpack/workbook/sheet_text.hpp"
#include "feed/unpack/workbook/workbook_xml.hpp"

namespace pricefeed {

void SheetWriter::start_sheet(std::string_view name, bool is_hidden) {
  if (bundle_.bundle.parts.size() == 1000) {
    refuse_workbook("it has over 1,000 sheets");
  }
  bundle_.start(
      {.sheet = std::string(trim(name).empty() ? "without a name" : trim(name)), .is_hidden = is_hidden});
  next_row_ = 0;
}

void SheetWriter::add_cell(std::int64_t column, Kind kind, std::string_view text) {
  constexpr std::int64_t most_columns = 16'384;
  if (text.empty()) {
    return;
  }
  if (column < next_column_ || column >= most_columns || line_.size() > std::size_t{16} << 20) {
    refuse_workbook("a row is too large, or its cells are out of order");
  }
  line_.append(static_cast<std::size_t>(column - next_column_ + (next_column_ > 0 ? 1 : 0)), '\t');
  next_column_ = column + 1;
  line_.append(kind == Kind::text ? 0 : 1,
               kind == Kind::number ? sheet_text::number_mark : sheet_text::error_mark);
  append_text(text);
}

void SheetWriter::add_number(std::int64_t column, double number, const NumberFormat& format) {
  add_cell(column, Kind::number, format.write(number));
  if (!format.label.empty()) {
    line_ += sheet_text::label_mark;
    append_text(format.label);
  }
}

void SheetWriter::append_text(std::string_view text) {
  while (!text.empty()) {
    const std::string_view plain(text.begin(),
                                 std::ranges::find_if(text, [](unsigned char c) { return c < ' '; }));
    line_ += plain;
    if (text.remove_prefix(plain.size()); !text.empty()) {
      line_ += text.front() == '\n' || text.front() == '\r' ? sheet_text::line_break : ' ';
      text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    }
  }
}

void SheetWriter::end_row(std::int64_t row, std::int64_t repeats) {
  constexpr std::int64_t most_rows = std::int64_t{1} << 24;
  if (std::exchange(next_column_, 0) == 0) {
    return;
  }
  if (row < next_row_ || row > most_rows - repeats) {
    refuse_workbook("it has too many rows, or they are out of order");
  }
  bundle_.append(std::string(static_cast<std::size_t>(row - next_row_), '\n'));
  line_ += '\n';
  for (next_row_ = row; next_row_ < row + repeats; ++next_row_) {
    bundle_.append(line_);
  }
  line_.clear();
}

}  // namespace pricefeed
