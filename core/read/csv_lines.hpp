#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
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

  /// The second line after the one that was returned last; empty when there is none.
  std::string_view after_next() const { return number_ + 2 <= read_ ? line(number_ + 2) : ""; }

  /// Of the line that was returned last.
  std::int64_t number() const { return number_; }

  /// Known once `next` has returned nothing.
  bool ended_mid_line() const { return ended_mid_line_; }

 private:
  std::string_view line(std::int64_t number) const {
    return ring_[static_cast<std::size_t>(number) % ring_.size()];
  }

  bool ended_mid_line_ = false;
  std::int64_t number_ = 0;
  std::int64_t read_ = 0;
  std::array<std::string, 3> ring_;
  std::unique_ptr<io::LineReader> reader_;
};

/// Whether a text that starts like this ends its lines with CR alone, as Excel for the Mac did.
bool has_cr_line_ends(std::string_view head);

[[noreturn]] void refuse_nul(Place place);
[[noreturn]] void refuse_long_row(std::int64_t line);

}  // namespace pricefeed
