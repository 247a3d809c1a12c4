#include "read/text_window.hpp"

#include <algorithm>
#include <cstring>

namespace pricefeed {

bool TextWindow::advance(std::int64_t keep) {
  line_at(keep);
  const std::string_view kept = view(keep, end());
  std::memmove(bytes_.data(), kept.data(), kept.size());
  begin_ = keep;
  size_ = kept.size();

  // Blocks grow with what is kept, so that a long record is not moved and scanned over and over.
  const std::size_t block = std::max(window_size, size_ / 2);
  bytes_.resize(std::max(bytes_.size(), size_ + block));
  const std::size_t added = stream_.read({&bytes_[size_], block});
  if (turns_cr_into_lf_) {
    std::ranges::replace(std::span(&bytes_[size_], added), '\r', '\n');
  }
  size_ += added;
  return added > 0;
}

std::int64_t TextWindow::line_at(std::int64_t offset) {
  if (offset > counted_to_) {
    const std::string_view text = view(counted_to_, offset);
    for (std::size_t at = 0; (at = text.find('\n', at)) != std::string_view::npos; ++at) {
      ++line_;
    }
    counted_to_ = offset;
  }
  return line_;
}

}  // namespace pricefeed
