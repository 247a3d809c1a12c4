#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "read/feed_text.hpp"

namespace io {
class LineReader;
}

namespace pricefeed {

/// A feed's lines, from fast-cpp-csv-parser.
class CsvLines {
 public:
  explicit CsvLines(const FeedText& text);
  ~CsvLines();

  /// Without its line end, and valid until the next call.
  std::optional<std::string_view> next();

  /// Of the line that was returned last.
  std::int64_t number() const { return number_; }

  /// Known once `next` has returned nothing.
  bool ended_mid_line() const { return ended_mid_line_; }

 private:
  bool ended_mid_line_ = false;
  std::int64_t number_ = 0;
  std::unique_ptr<io::LineReader> reader_;
};

/// Whether a text that starts like this ends its lines with CR alone, as Excel for the Mac did.
bool has_cr_line_ends(std::string_view head);

[[noreturn]] void refuse_nul(Place place);
[[noreturn]] void refuse_long_row(std::int64_t line);

}  // namespace pricefeed
