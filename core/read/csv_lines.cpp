#include "read/csv_lines.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <libfccp/csv.h>

namespace pricefeed {
namespace {

/// Keeps from LineReader what it gets wrong: a short read, which it takes for the end; a NUL, at which it
/// cuts the line; CR line ends; and a last or overlong line without a newline, for which it looks past its
/// data.
class SafeSource : public io::ByteSourceBase {
 public:
  SafeSource(const FeedText& text, bool& ended_mid_line)
      : text_(text), stream_(text), ended_mid_line_(ended_mid_line) {}

  int read(char* buffer, int capacity) override {
    if (has_overlong_line_) {
      return 0;  // It is about to refuse that line, with a look at the very buffer that it has asked for.
    }
    std::size_t size = stream_.read({buffer, static_cast<std::size_t>(capacity)});
    const std::string_view block(buffer, size);
    if (const std::size_t nul = block.find('\0'); nul != std::string_view::npos) {
      refuse_nul(text_.around(offset_ + static_cast<std::int64_t>(nul)).place);
    }
    cr_line_ends_ = offset_ == 0 ? has_cr_line_ends(block) : cr_line_ends_;
    if (cr_line_ends_) {
      std::replace(buffer, buffer + size, '\r', '\n');
    }
    // The library's blocks are as large as the longest record.
    has_overlong_line_ =
        std::ssize(block) == capacity && block.find('\n', size - max_record_size) == std::string_view::npos;
    offset_ += std::ssize(block);
    last_ = block.empty() ? last_ : block.back();
    if (std::ssize(block) < capacity && last_ != '\n') {
      ended_mid_line_ = last_ != '\r';
      buffer[size++] = last_ = '\n';
    }
    return static_cast<int>(size);
  }

 private:
  const FeedText& text_;
  FeedText::Stream stream_;
  bool& ended_mid_line_;
  std::int64_t offset_ = 0;
  bool cr_line_ends_ = false;
  bool has_overlong_line_ = false;
  char last_ = '\n';
};

}  // namespace

CsvLines::CsvLines(const FeedText& text)
    : reader_(std::make_unique<io::LineReader>("", std::make_unique<SafeSource>(text, ended_mid_line_))) {}

CsvLines::~CsvLines() = default;

std::optional<std::string_view> CsvLines::next() {
  try {
    for (const char* text = nullptr;
         read_ < number_ + std::ssize(ring_) && (text = reader_->next_line()) != nullptr;) {
      ring_[static_cast<std::size_t>(++read_) % ring_.size()] = text;
    }
  } catch (const io::error::line_length_limit_exceeded&) {
    refuse_long_row(read_ + 1);
  }
  return number_ < read_ ? std::optional(line(++number_)) : std::nullopt;
}

bool has_cr_line_ends(std::string_view head) {
  const std::size_t after = head.find_first_not_of('\r', head.find_first_of("\r\n"));
  return after == std::string_view::npos ? head.ends_with('\r') : head[after] != '\n';
}

void refuse_nul(Place place) {
  const std::string message =
      fmt::format("Line {} has a NUL byte, so the file is damaged, or is UTF-16 without a BOM. {}",
                  place.line, info_of(Code::encoding_invalid).fix);
  throw Refusal(Code::encoding_invalid, message, std::move(place));
}

void refuse_long_row(std::int64_t line) {
  throw Refusal(
      Code::record_too_large,
      fmt::format("The row at line {} is over 16 MiB. {}", line, info_of(Code::record_too_large).fix),
      {line});
}

}  // namespace pricefeed
