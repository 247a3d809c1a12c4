#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "feed/read/feed_text.hpp"

namespace pricefeed {

/// Walks through a JSON text, or several in a row, checking the structure around the records. Records and
/// strings are only delimited here, and are parsed elsewhere.
class JsonScanner {
 public:
  enum class Value : std::uint8_t { none, object, array, scalar };

  explicit JsonScanner(const FeedText& text) : text_(text), window_(text) {}

  /// Goes into the value that it stands at, unless that was taken, and on to the next. Throws a Refusal.
  Value next();

  /// The keys that lead to the value, joined with dots. Arrays leave no trace.
  const std::string& path() const { return path_; }

  /// The object that it stands at, whole. Valid until the next call.
  std::string_view take_object();

  /// The string, number or word that it stands at, as it is written. Valid until the next call.
  std::string_view scalar();

  std::int64_t offset() const { return begin_; }
  std::int64_t line() { return window_.line_at(begin_); }
  std::size_t depth() const { return open_.size(); }

 private:
  struct Container {
    bool is_object;
    std::size_t path_size;
    bool is_empty = true;
  };

  void leave_value();
  bool move_to_member();
  void read_key();
  char skip_space();
  char at(std::int64_t offset);
  std::int64_t end_of_string(std::int64_t quote);
  [[noreturn]] void refuse(std::string_view expected);

  const FeedText& text_;
  TextWindow window_;
  std::int64_t begin_ = 0;  ///< Of the token at hand; nothing before it is needed.
  std::int64_t position_ = 0;
  Value pending_ = Value::none;
  std::vector<Container> open_;
  std::string path_;
};

/// Each value gets a copy of its path, so a long key over many values is cut short, and so is the path.
void append_json_key(std::string& path, std::string_view key);

/// Whether objects at `path` are records. `record` may end in `*`, for any key.
inline bool is_json_record(std::string_view path, std::string_view record) {
  return record.ends_with('*')
             ? path.size() >= record.size() && path.starts_with(record.substr(0, record.size() - 1))
             : path == record;
}

/// True if the syntax is right, even for `1e400` or half a surrogate pair, which have no value.
bool is_json_scalar(std::string_view written);

/// `offset` is where the fault is in the feed.
[[noreturn]] void refuse_json(const FeedText& text, std::int64_t offset, std::string_view fault);

}  // namespace pricefeed
