#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <iconv.h>

#include "base/os/c_library.hpp"
#include "base/os/file.hpp"
#include "feed/read/options.hpp"
#include "feed/unpack/bundle.hpp"
#include "feed/unpack/gunzip.hpp"
#include "model/report.hpp"

namespace pricefeed {

bool is_known_encoding(const std::string& name);

/// A feed as UTF-8, whatever it is stored in. Offsets count bytes of that UTF-8.
class FeedText {
 public:
  /// The encoding is that of the BOM, else `setting`, else the XML declaration's, else `http_charset`.
  FeedText(const File& file, const std::string& setting, const std::string& http_charset)
      : FeedText(file, setting, Bundle::of(file, http_charset).parts.front()) {}

  /// The text of one part of the file.
  FeedText(const File& file, const std::string& setting, const Part& part);

  /// One pass through the text.
  class Stream {
   public:
    /// Leaves out the first `skipped` bytes of the part.
    explicit Stream(const FeedText& text, std::int64_t skipped = 0);

    /// Fills `buffer` unless the text ends first. Bytes that mean nothing in their encoding come out as
    /// invalid UTF-8, so that the parser reports them with their line.
    std::size_t read(std::span<char> buffer);

   private:
    std::size_t read_raw(std::span<char> buffer);
    bool convert_block();

    const FeedText& text_;
    std::int64_t offset_;
    std::optional<Gunzip> packed_;
    Handle<void, iconv_close> converter_;
    std::string unconverted_;
    std::string converted_;
    std::size_t delivered_ = 0;
  };

  const std::string& encoding() const { return encoding_; }
  std::string head(std::size_t size) const;

  /// The text of about that many bytes at the end of the file. It may begin inside a character.
  std::string tail(std::int64_t size) const;

  struct Surroundings {
    Place place;
    std::string before;  ///< The nearest bytes of the same line.
    std::string after;
  };

  /// Reads up to `offset` again, so it is for errors only.
  Surroundings around(std::int64_t offset) const;

  [[noreturn]] void refuse_encoding(const Place& place) const;

  /// Each check throws a Refusal when its limit is passed.
  void check_record_size(std::int64_t begin, std::int64_t end) const;
  void check_depth(std::size_t depth, std::int64_t offset) const;
  void check_name(std::string_view name, std::int64_t offset) const;

 private:
  const File& file_;
  std::int64_t begin_;
  std::int64_t size_;
  bool is_gzip_;
  std::string encoding_ = "UTF-8";
  std::int64_t bom_size_ = 0;
};

/// The place of byte `offset` in `line`.
Place place_in(std::string_view line, std::int64_t line_number, std::size_t offset);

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
