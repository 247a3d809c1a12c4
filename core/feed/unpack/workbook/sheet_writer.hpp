#pragma once

#include <string>

#include "feed/unpack/bundle.hpp"
#include "feed/unpack/workbook/number_format.hpp"

namespace pricefeed {

/// Writes a workbook's sheets into a bundle, in the form that sheet_text.hpp describes. Rows and columns
/// count from 0, and go up.
class SheetWriter {
 public:
  enum class Kind : std::uint8_t { text, number, error };

  /// Stands for the value of a formula that no spreadsheet program has worked out yet.
  static constexpr std::string_view no_value = "a formula without a stored value";

  explicit SheetWriter(BundleWriter& bundle) : bundle_(bundle) {}

  void start_sheet(std::string_view name, bool is_hidden);
  void add_cell(std::int64_t column, Kind kind, std::string_view text);
  void add_number(std::int64_t column, double number, const NumberFormat& format);

  /// Writes the cells that were added as that row, and as any repeats of it.
  void end_row(std::int64_t row, std::int64_t repeats = 1);

 private:
  void append_text(std::string_view text);
  BundleWriter& bundle_;
  std::string line_;
  std::int64_t next_column_ = 0;
  std::int64_t next_row_ = 0;
};

}  // namespace pricefeed
