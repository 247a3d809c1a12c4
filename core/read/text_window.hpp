#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "read/feed_text.hpp"

namespace pricefeed {

/// The part of a feed's text that a parser still needs, addressed by offsets into the whole.
class TextWindow {
 public:
  explicit TextWindow(const FeedText& text, bool turns_cr_into_lf = false)
      : stream_(text), turns_cr_into_lf_(turns_cr_into_lf) {}

  /// Reads another block and forgets what lies before `keep`. False at the end of the text.
  bool advance(std::int64_t keep);

  std::int64_t end() const { return begin_ + static_cast<std::int64_t>(size_); }

  /// Valid until the next `advance`.
  std::string_view view(std::int64_t from, std::int64_t to) const {
    return {bytes_.data() + (from - begin_), static_cast<std::size_t>(to - from)};
  }

  /// Offsets may not go back from one call to the next.
  std::int64_t line_at(std::int64_t offset);

 private:
  FeedText::Stream stream_;
  bool turns_cr_into_lf_;
  std::string bytes_;
  std::size_t size_ = 0;
  std::int64_t begin_ = 0;
  std::int64_t counted_to_ = 0;
  std::int64_t line_ = 1;
};

}  // namespace pricefeed
