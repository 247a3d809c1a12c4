#include "unpack/workbook/shared_strings.hpp"

#include "unpack/workbook/workbook_xml.hpp"

namespace pricefeed {

void SharedStrings::add(std::string_view text) {
  if (bounds_.size() > 30'000'000) {
    refuse_workbook("it has over 30 million texts");
  }
  if (!other_texts_ && first_texts_.size() + text.size() > std::size_t{32} << 20) {
    other_texts_.emplace(File::nameless(folder_));
  }
  other_texts_ ? other_texts_->append(text) : void(first_texts_ += text);
  bounds_.push_back(bounds_[bounds_.size() - 1] + text.size());
}

std::string_view SharedStrings::at(std::int64_t number) {
  const auto position = static_cast<std::size_t>(number);
  if (position >= bounds_.size() - 1) {
    refuse_workbook("a cell refers to a text that is not there");
  }
  const std::size_t size = bounds_[position + 1] - bounds_[position];
  if (bounds_[position + 1] <= first_texts_.size()) {
    return std::string_view(first_texts_).substr(bounds_[position], size);
  }
  const std::size_t begin = bounds_[position] - first_texts_.size();
  if (begin < block_begin_ || begin + size > block_begin_ + block_.size()) {
    block_.resize(std::max<std::size_t>(size, 4096));
    block_.resize(other_texts_->flushed().read_at(static_cast<std::int64_t>(block_begin_ = begin), block_));
  }
  return std::string_view(block_).substr(begin - block_begin_, size);
}

}  // namespace pricefeed
