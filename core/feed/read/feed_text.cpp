#include "feed/read/feed_text.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"

namespace pricefeed {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t block_size = window_size / 4;
constexpr std::string_view utf8 = "UTF-8";

Handle<void, iconv_close> converter_from(const std::string& encoding) {
  // glibc reads options such as //IGNORE from the name.
  if (encoding.find_first_of("/,") != std::string::npos) {
    return nullptr;
  }
  iconv_t converter = iconv_open(utf8.data(), encoding.c_str());
  return Handle<void, iconv_close>(reinterpret_cast<std::intptr_t>(converter) == -1 ? nullptr : converter);
}

std::string declared_encoding(std::string_view head) {
  head = trim(head);
  if (!head.starts_with("<?xml")) {
    return "";
  }
  const auto words = split(head.substr(0, head.find("?>")), " \t\r\n=\"'");
  const auto key = std::ranges::find(words, "encoding");
  return words.end() - key > 1 ? std::string(key[1]) : "";
}

bool starts_character(char byte) {
  return (byte & 0xC0) != 0x80;
}

}  // namespace

bool is_known_encoding(const std::string& name) {
  return converter_from(name) != nullptr;
}

FeedText::FeedText(const File& file, const std::string& setting, const Part& part)
    : file_(file), begin_(part.begin), size_(part.size), is_gzip_(part.is_gzip) {
  constexpr auto marks =
      std::to_array<std::pair<std::string_view, std::string_view>>({{"\xEF\xBB\xBF", utf8},
                                                                    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                    {"\xFF\xFE", "UTF-16LE"},
                                                                    {"\xFE\xFF", "UTF-16BE"}});
  const std::string head = this->head(1024);
  for (const auto& [mark, encoding] : marks) {
    if (head.starts_with(mark)) {
      encoding_ = encoding;
      bom_size_ = std::ssize(mark);
      return;
    }
  }
  const std::string declared = declared_encoding(head);
  encoding_ = !setting.empty() ? setting : !declared.empty() ? declared : part.charset;
  if (const std::string name = ascii_upper(encoding_); name.empty() || name == utf8 || name == "UTF8") {
    encoding_ = utf8;
  } else if (name == "ISO-8859-1" || name == "ISO8859-1" || name == "LATIN1") {
    encoding_ = "windows-1252";  // As browsers do. It differs only in having € and quotes for control codes.
  } else if (setting.empty() && name.starts_with("UTF-16") && !declared.empty()) {
    throw Refusal(
        Code::encoding_invalid,
        "The XML declaration says UTF-16, but the file is not saved as UTF-16. Make the declaration "
        "name the real encoding, which is most likely UTF-8.",
        {1});
  } else if (!is_known_encoding(encoding_)) {
    throw Refusal::with_fix(Code::encoding_unknown, "The feed's encoding \"{}\" is unknown.",
                            printable(encoding_, 40));
  }
}

FeedText::Stream::Stream(const FeedText& text, std::int64_t skipped)
    : text_(text),
      offset_(std::max(text.bom_size_, skipped)),
      converter_(text.encoding_ == utf8 ? nullptr : converter_from(text.encoding_)) {
  if (text.is_gzip_) {
    packed_.emplace(text.file_);
    const auto start = static_cast<std::size_t>(std::exchange(offset_, 0));
    for (std::string block(std::min(start, block_size), '\0'); std::cmp_less(offset_, start);) {
      read_raw(std::span(block).first(std::min(block.size(), start - static_cast<std::size_t>(offset_))));
    }
  }
}

std::size_t FeedText::Stream::read_raw(std::span<char> buffer) {
  const auto left =
      static_cast<std::size_t>(std::clamp<std::int64_t>(text_.size_ - offset_, 0, std::ssize(buffer)));
  const std::size_t size =
      packed_ ? packed_->read(buffer) : text_.file_.read_at(text_.begin_ + offset_, buffer.first(left));
  if (packed_ && size != left) {
    throw Refusal::with_fix(Code::archive_damaged, "The gzip file has another size than it states.");
  }
  offset_ += static_cast<std::int64_t>(size);
  return size;
}

std::size_t FeedText::Stream::read(std::span<char> buffer) {
  if (!converter_) {
    return read_raw(buffer);
  }
  std::size_t filled = 0;
  while (filled < buffer.size() && (delivered_ < converted_.size() || convert_block())) {
    const std::size_t size = converted_.copy(&buffer[filled], buffer.size() - filled, delivered_);
    filled += size;
    delivered_ += size;
  }
  return filled;
}

bool FeedText::Stream::convert_block() {
  std::string& raw = unconverted_;
  const std::size_t left_over = raw.size();
  raw.resize(block_size);
  const std::size_t size = left_over + read_raw(std::span(raw).subspan(left_over));
  converted_.resize(4 * block_size);
  char* in = raw.data();
  char* out = converted_.data();
  std::size_t in_left = size;
  std::size_t out_left = converted_.size();
  iconv(converter_.get(), &in, &in_left, &out, &out_left);
  converted_.resize(converted_.size() - out_left);
  if (size > 0 && in_left == size) {
    converted_ = "\xFF";
    --in_left;
  }
  raw = raw.substr(size - in_left, in_left);
  delivered_ = 0;
  return size > 0;
}

std::string FeedText::head(std::size_t size) const {
  std::string text(size, '\0');
  text.resize(Stream(*this).read(text));
  return text;
}

std::string FeedText::tail(std::int64_t size) const {
  constexpr std::int64_t widest_character = 4;
  std::string text(static_cast<std::size_t>(widest_character * size), '\0');
  text.resize(Stream(*this, (size_ - size) / widest_character * widest_character).read(text));
  return text;
}

FeedText::Surroundings FeedText::around(std::int64_t offset) const {
  constexpr std::size_t reach = 256;
  Stream stream(*this);
  std::string block(block_size, '\0');
  std::string before;
  std::int64_t line = 1;
  std::int64_t column = 1;
  while (const std::size_t size =
             stream.read({block.data(), std::min(block_size, static_cast<std::size_t>(offset))})) {
    offset -= static_cast<std::int64_t>(size);
    std::string_view text(block.data(), size);
    line += std::ranges::count(text, '\n');
    if (const std::size_t newline = text.rfind('\n'); newline != std::string_view::npos) {
      text.remove_prefix(newline + 1);
      before.clear();
      column = 1;
    }
    column += std::ranges::count_if(text, starts_character);
    before += text;
    before.erase(0, before.size() - std::min(before.size(), reach));
  }
  std::string after(reach, '\0');
  after.resize(stream.read(after));
  after.resize(std::min(after.size(), after.find_first_of("\r\n")));

  Place place = place_in(before + after, line, before.size());
  place.column = column;
  return {place, before, after};
}

void FeedText::refuse_encoding(const Place& place) const {
  throw Refusal::with_fix(Code::encoding_invalid, "Line {} is not valid {}.", place.line,
                          printable(encoding_, 40))
      .at(place);
}

void FeedText::check_record_size(std::int64_t begin, std::int64_t end) const {
  if (end - begin > static_cast<std::int64_t>(max_record_size)) {
    const Place place = around(begin).place;
    throw Refusal::with_fix(Code::record_too_large, "What starts at line {} is over 16 MiB.", place.line)
        .at(place);
  }
}

void FeedText::check_depth(std::size_t depth, std::int64_t offset) const {
  if (depth > max_depth) {
    const Place place = around(offset).place;
    throw Refusal::with_fix(Code::nested_too_deep, "At line {}, the feed is nested over {} deep.", place.line,
                            max_depth)
        .at(place);
  }
}

void FeedText::check_name(std::string_view name, std::int64_t offset) const {
  if (name.size() > max_name_size) {
    const Place place = around(offset).place;
    throw Refusal(Code::record_too_large,
                  fmt::format("Line {} has a name of over 1,000 bytes. Look for a tag that is never closed.",
                              place.line),
                  place);
  }
}

Place place_in(std::string_view line, std::int64_t line_number, std::size_t offset) {
  constexpr std::size_t lead = 60;
  offset = std::min(offset, line.size());
  std::size_t start = offset > lead ? offset - lead : 0;
  while (start > 0 && !starts_character(line[start])) {
    --start;
  }
  return {line_number, std::ranges::count_if(line.substr(0, offset), starts_character) + 1,
          (start > 0 ? "…" : "") + printable(trim(line.substr(start)))};
}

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
