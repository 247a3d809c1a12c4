#include "feed/read/json/json_scanner.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>
#include <nlohmann/json.hpp>
#include <re2/re2.h>

#include "base/memory/byte_block.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"

namespace pricefeed {

/// A NUL is not valid anywhere in JSON, so it can stand for the end.
constexpr char end_of_text = '\0';

namespace {

/// The size of the object that the text starts with, if it is whole, at most so deep, and has no line break
/// in a string. Otherwise 0.
std::size_t size_of_object(std::string_view text, std::size_t most_depth) {
  std::size_t depth = 0;
  std::uint64_t carried_string = 0;
  std::uint64_t carried_escape = 0;
  for (std::size_t at = 0; at < text.size(); at += ByteBlock::size) {
    const ByteBlock block(text, at);
    std::uint64_t escaped = std::exchange(carried_escape, 0);
    for (std::uint64_t slashes = block.any_of('\\') & ~escaped; slashes != 0; slashes &= ~escaped) {
      const std::size_t bit = take_lowest(slashes);
      bit == 63 ? carried_escape = 1 : escaped |= std::uint64_t{2} << bit;
    }
    // A byte is in a string when an odd number of quotes stand up to it.
    std::uint64_t in_string = block.any_of('"') & ~escaped;
    for (unsigned shift = 1; shift < ByteBlock::size; shift *= 2) {
      in_string ^= in_string << shift;
    }
    in_string ^= carried_string;
    carried_string = (in_string >> 63) != 0 ? ~std::uint64_t{0} : 0;
    for (std::uint64_t marks =
             (block.any_of('{', '[', '}', ']') & ~in_string) | (block.below(' ') & in_string);
         marks != 0;) {
      const std::size_t place = at + take_lowest(marks);
      depth += text[place] == '{' || text[place] == '[' ? 1 : SIZE_MAX;
      if (text[place] < ' ' || depth > most_depth) {
        return 0;
      }
      if (depth == 0) {
        return place + 1;
      }
    }
  }
  return 0;
}

}  // namespace

void append_json_key(std::string& path, std::string_view key) {
  if (path.size() < max_name_size) {
    path.append(path.empty() ? "" : ".");
    path.append(shortened(key, std::min(max_name_size / 4, max_name_size - path.size())));
  }
}

bool is_json_scalar(std::string_view written) {
  static const RE2 syntax(R"((?:true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?|)"
                          R"("(?:[^"\\\x00-\x1F]|\\["\\/bfnrt]|\\u[[:xdigit:]]{4})*")\s*)");
  return RE2::FullMatch(written, syntax) && find_invalid_utf8(written) == std::string_view::npos;
}

void refuse_json(const FeedText& text, std::int64_t offset, std::string_view fault) {
  const auto spot = text.around(offset);
  if (find_invalid_utf8(std::string_view(spot.after).substr(0, 4)) == 0 ||
      fault.find("UTF-8") != std::string_view::npos) {
    text.refuse_encoding(spot.place);
  }
  throw Refusal::with_fix(Code::json_malformed, "Line {}, column {} is not valid JSON: {}.", spot.place.line,
                          spot.place.column, printable(fault, 200))
      .at(spot.place);
}

void JsonScanner::refuse(std::string_view expected) {
  const bool is_cut_off = at(position_) == end_of_text && position_ >= window_.end();
  refuse_json(text_, std::min(position_, window_.end()),
              is_cut_off ? "the file seems to be cut off" : fmt::format("{} is expected", expected));
}

char JsonScanner::at(std::int64_t offset) {
  while (offset >= window_.end()) {
    text_.check_record_size(begin_, offset);
    if (!window_.advance(begin_)) {
      return end_of_text;
    }
  }
  return window_.view(offset, offset + 1).front();
}

char JsonScanner::skip_space() {
  for (;; ++position_) {
    begin_ = position_;
    if (const char c = at(position_); c != ' ' && c != '\n' && c != '\r' && c != '\t') {
      return c;
    }
  }
}

std::int64_t JsonScanner::end_of_string(std::int64_t quote) {
  std::int64_t offset = quote + 1;
  // A string that meets a line end has lost its quote, and the parser will say so there.
  while (at(offset) != end_of_text) {
    const std::string_view ahead = window_.view(offset, window_.end());
    const auto* stop = std::ranges::find_if(
        ahead, [](char c) { return c == '"' || c == '\\' || c == '\n' || c == end_of_text; });
    offset += stop - ahead.begin();
    if (stop != ahead.end() && *stop != '\\') {
      break;
    }
    offset += stop == ahead.end() ? 0 : 2;
  }
  return std::min(offset + 1, window_.end());
}

JsonScanner::Value JsonScanner::next() {
  leave_value();
  while (!open_.empty() && !move_to_member()) {
    open_.pop_back();
  }
  if (open_.empty()) {
    path_.clear();
  }
  const char first = skip_space();
  if (open_.empty() && first == end_of_text && position_ >= window_.end()) {
    return Value::none;
  }
  if (open_.empty() && first != '{' && first != '[') {
    refuse("a record, or the end of the file");
  }
  return pending_ = first == '{' ? Value::object : first == '[' ? Value::array : Value::scalar;
}

void JsonScanner::leave_value() {
  const Value value = std::exchange(pending_, Value::none);
  if (value == Value::object || value == Value::array) {
    text_.check_depth(open_.size() + 1, position_);
    open_.push_back({value == Value::object, path_.size()});
    ++position_;
  } else if (value == Value::scalar) {
    const std::string_view written = scalar();
    if (!is_json_scalar(written)) {
      refuse(find_invalid_utf8(written) != std::string_view::npos ? "UTF-8" : "a value");
    }
    position_ += std::ssize(written);
  }
}

std::string_view JsonScanner::scalar() {
  std::int64_t end = at(position_) == '"' ? end_of_string(position_) : position_;
  for (char c = 0; is_digit(c = at(end)) || is_letter(c) || c == '-' || c == '+' || c == '.';) {
    ++end;
  }
  return window_.view(position_, end);
}

/// Moves to the next member of the innermost container. Returns false at its end.
bool JsonScanner::move_to_member() {
  Container& container = open_.back();
  path_.resize(container.path_size);
  const char c = skip_space();
  if (c == (container.is_object ? '}' : ']')) {
    ++position_;
    return false;
  }
  if (!std::exchange(container.is_empty, false)) {
    if (c != ',') {
      refuse(container.is_object ? "a comma or }" : "a comma or ]");
    }
    ++position_;
  }
  if (container.is_object) {
    read_key();
  }
  return true;
}

void JsonScanner::read_key() {
  const std::int64_t end = skip_space() == '"' ? end_of_string(position_) : position_;
  const auto key = nlohmann::json::parse(window_.view(position_, end), nullptr, false);
  if (!key.is_string()) {
    refuse(find_invalid_utf8(window_.view(position_, end)) != std::string_view::npos
               ? "UTF-8"
               : "a key in double quotes");
  }
  append_json_key(path_, key.get_ref<const std::string&>());
  position_ = end;
  if (skip_space() != ':') {
    refuse("a colon");
  }
  ++position_;
}

std::string_view JsonScanner::take_object() {
  pending_ = Value::none;
  if (const std::size_t size =
          size_of_object(window_.view(position_, window_.end()), max_depth - open_.size());
      size > 0 && size <= max_record_size) {
    return window_.view(begin_, position_ += static_cast<std::int64_t>(size));
  }
  // The object reaches past the window, or is broken. What is broken is cut short, and the parser then finds
  // the fault in it.
  for (std::size_t depth = 0;;) {
    const char c = at(position_);
    if (c == end_of_text) {
      break;
    }
    position_ = c == '"' ? end_of_string(position_) : position_ + 1;
    if (c == '{' || c == '[') {
      text_.check_depth(open_.size() + ++depth, position_ - 1);
    } else if (((c == '}' || c == ']') && --depth == 0) || (c == '"' && at(position_ - 1) != '"')) {
      break;
    }
  }
  text_.check_record_size(begin_, position_);
  return window_.view(begin_, position_);
}

}  // namespace pricefeed
