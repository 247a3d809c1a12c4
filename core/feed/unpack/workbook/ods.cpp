#include <algorithm>
#include <set>

#include "base/text/text.hpp"
#include "feed/unpack/workbook/number_format.hpp"
#include "feed/unpack/workbook/sheet_writer.hpp"
#include "feed/unpack/workbook/workbook_xml.hpp"

namespace pricefeed {

namespace {

class OdsListener final : public WorkbookXml::Listener {
 public:
  explicit OdsListener(SheetWriter& sheet) : sheet_(sheet) {}

  void open(std::string_view name, WorkbookXml::Attributes attributes) override {
    if (skipped_depth_ > 0 || name == "shapes" || name == "dde-links" ||
        (is_in_cell_ && !is_in_paragraph_ && name != "p") || name == "annotation") {
      ++skipped_depth_;  // A comment or a picture.
    } else if (is_in_cell_) {
      open_in_cell(name, attributes);
    } else if (is_in_table_ && is_cell(name)) {
      start_cell(attributes);
    } else if (name == "table-row") {
      row_repeats_ = count_in(attributes["number-rows-repeated"]);
      column_ = 0;
    } else if (name == "table" && is_spreadsheet_) {
      sheet_.start_sheet(attributes["name"], hidden_styles_.contains(attributes["style-name"]));
      is_in_table_ = true;
      row_ = 0;
    } else if (name == "style") {
      style_ = shortened(attributes["name"], 200);
    } else if (name == "table-properties" && attributes["display"] == "false" &&
               hidden_styles_.size() < 1000) {
      hidden_styles_.insert(style_);
    }
    is_spreadsheet_ = is_spreadsheet_ || name == "spreadsheet";
    text_target = is_in_paragraph_ && skipped_depth_ == 0 ? &shown_ : nullptr;
  }

  void close(std::string_view name) override {
    if (skipped_depth_ > 0) {
      --skipped_depth_;
    } else if (name == "p") {
      is_in_paragraph_ = false;
    } else if (is_in_cell_ && is_cell(name)) {
      end_cell();
    } else if (name == "table-row" && is_in_table_) {
      sheet_.end_row(std::exchange(row_, row_ + row_repeats_), row_repeats_);
    }
    text_target = is_in_paragraph_ && skipped_depth_ == 0 ? &shown_ : nullptr;
  }

 private:
  using Kind = SheetWriter::Kind;

  static bool is_cell(std::string_view name) { return name == "table-cell" || name == "covered-table-cell"; }
  static std::int64_t count_in(std::string_view text) {
    return std::clamp<std::int64_t>(parse_integer(text).value_or(1), 1, std::int64_t{1} << 25);
  }

  void open_in_cell(std::string_view name, WorkbookXml::Attributes attributes) {
    is_in_paragraph_ = true;
    if (shown_.size() > std::size_t{16} << 20) {
      refuse_workbook("a cell is over 16 MiB");
    }
    if (name == "line-break" || (name == "p" && !shown_.empty())) {
      shown_ += '\n';
    } else if (name == "s" || name == "tab") {
      shown_.append(static_cast<std::size_t>(std::min<std::int64_t>(count_in(attributes["c"]), 1000)), ' ');
    }
  }

  void start_cell(WorkbookXml::Attributes attributes) {
    is_in_cell_ = true;
    shown_.clear();
    column_repeats_ = count_in(attributes["number-columns-repeated"]);
    type_ = attributes["calcext:value-type"] == "error" ? "error" : attributes["office:value-type"];
    value_ = attributes[type_ == "date"      ? "date-value"
                        : type_ == "boolean" ? "boolean-value"
                        : type_ == "string"  ? "string-value"
                                             : "office:value"];
    currency_ = type_ == "currency" ? attributes["currency"] : "";
    has_formula_ = !attributes["formula"].empty();
  }

  bool is_error() const {
    const bool looks_so =
        shown_.starts_with('#') && (shown_.ends_with('!') || shown_.ends_with('?') || shown_ == "#N/A");
    return type_ == "error" ||
           (has_formula_ && (shown_.starts_with("Err:") || (type_ == "string" && looks_so)));
  }

  void add_cell(std::int64_t column) {
    if (is_error()) {
      sheet_.add_cell(column, Kind::error, shown_.empty() ? "#error" : shown_);
    } else if (const auto number =
                   type_ != "string" && type_ != "boolean" ? parse_double(value_) : std::nullopt) {
      NumberFormat format = NumberFormat::shown_as(shown_, *number);
      format.is_percentage = type_ == "percentage";
      if (!currency_.empty()) {
        format.currency = currency_;
        format.label.clear();
      }
      sheet_.add_number(column, *number, format);
    } else {
      sheet_.add_cell(column, Kind::text,
                      type_ == "date"  ? without_midnight(value_)
                      : value_.empty() ? shown_
                                       : value_);
    }
  }

  void end_cell() {
    const bool is_blank = shown_.empty() && value_.empty() && type_ != "error";
    for (std::int64_t repeat = 0; repeat < column_repeats_ && !is_blank; ++repeat) {
      add_cell(column_ + repeat);
    }
    column_ += column_repeats_;
    is_in_cell_ = is_in_paragraph_ = false;
  }

  SheetWriter& sheet_;
  std::string style_;
  std::set<std::string, std::less<>> hidden_styles_;
  bool is_spreadsheet_ = false;
  bool is_in_table_ = false;
  bool is_in_cell_ = false;
  bool is_in_paragraph_ = false;
  std::size_t skipped_depth_ = 0;
  std::int64_t row_ = 0;
  std::int64_t row_repeats_ = 1;
  std::int64_t column_ = 0;
  std::int64_t column_repeats_ = 1;

  // The cell at hand.
  std::string type_;
  std::string value_;
  std::string currency_;
  std::string shown_;
  bool has_formula_ = false;
};

}  // namespace

void read_ods(WorkbookXml& workbook, SheetWriter& sheets) {
  OdsListener listener(sheets);
  workbook.read("content.xml", listener);
}

}  // namespace pricefeed
