#include "feed/read/xml/plain_xml.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/memory/byte_block.hpp"
#include "base/text/text.hpp"
#include "feed/read/options.hpp"

namespace pricefeed {

namespace {

constexpr std::size_t not_plain = std::string_view::npos;

constexpr auto name_bytes = [] {
  std::array<bool, 256> table{};
  for (char c = 0; c < 127; ++c) {
    table.at(static_cast<std::size_t>(c)) =
        is_letter(c) || is_digit(c) || c == '_' || c == ':' || c == '-' || c == '.';
  }
  return table;
}();

// Each of these takes the place where something starts, and returns where it has ended. The text ends in a
// `>`.

std::size_t past_name(std::string_view text, std::size_t start) {
  std::size_t at = start;
  while (name_bytes[static_cast<unsigned char>(text[at])]) {
    ++at;
  }
  return (is_letter(text[start]) || text[start] == '_') && at - start <= max_name_size ? at : not_plain;
}

std::size_t past_reference(std::string_view text, std::size_t start) {
  const std::size_t size = text.substr(start, 10).find(';');
  const std::string_view name = text.substr(start + 1, size == std::string_view::npos ? 0 : size - 1);
  const bool is_hexadecimal = name.starts_with("#x");
  const std::string_view digits = name.starts_with('#') ? name.substr(is_hexadecimal ? 2 : 1) : "";
  unsigned code = 0;
  const bool is_character =
      !digits.empty() &&
      std::from_chars(digits.begin(), digits.end(), code, is_hexadecimal ? 16 : 10).ptr == digits.end() &&
      code >= ' ' && code < 0xD800;
  return is_character || name == "amp" || name == "lt" || name == "gt" || name == "quot" || name == "apos"
             ? start + size + 1
             : not_plain;
}

/// Goes up to the tag's `>` or `/>`. Each attribute follows one space, and has no `<` or `&` in its value.
std::size_t past_attributes(std::string_view text, std::size_t at) {
  std::array<std::string_view, 8> names;
  for (auto* name = names.begin(); at != not_plain && text[at] == ' ' && text[at + 1] != '/'; ++name) {
    const std::size_t end = past_name(text, at + 1);
    if (name == names.end() || end == not_plain || text[end] != '=' ||
        (text[end + 1] != '"' && text[end + 1] != '\'')) {
      return not_plain;
    }
    *name = text.substr(at + 1, end - at - 1);
    const std::array stops{text[end + 1], '<', '&'};
    at = text.find_first_of({stops.data(), stops.size()}, end + 2);
    at = at != std::string_view::npos && text[at] == stops[0] && std::find(names.begin(), name, *name) == name
             ? at + 1
             : not_plain;
  }
  return at != not_plain && text[at] == ' ' ? at + 1 : at;
}

std::size_t past_markup(std::string_view text, std::size_t start, std::size_t& depth) {
  if (text[start + 1] == '!') {
    const std::size_t end =
        text.substr(start).starts_with("<![CDATA[") ? text.find("]]>", start + 9) : std::string_view::npos;
    return end != std::string_view::npos ? end + 3 : not_plain;
  }
  const bool closes = text[start + 1] == '/';
  std::size_t at = past_name(text, start + (closes ? 2 : 1));
  at = closes || at == not_plain || text[at] == '>' ? at : past_attributes(text, at);
  const bool is_empty = !closes && at != not_plain && text[at] == '/';
  depth += closes ? SIZE_MAX : is_empty ? 0 : 1;
  return at != not_plain && text[at += is_empty ? 1 : 0] == '>' ? at + 1 : not_plain;
}

}  // namespace

bool is_plain_xml(std::string_view element, std::size_t most_depth) {
  if (!element.ends_with('>') || find_invalid_utf8(element) != std::string_view::npos) {
    return false;
  }
  std::size_t depth = 0;
  std::size_t checked = 0;
  for (std::size_t at = 0; at < element.size(); at += ByteBlock::size) {
    const ByteBlock block(element, at);
    if ((block.below(' ') & ~block.any_of('\n', '\r', '\t')) != 0) {
      return false;
    }
    for (std::uint64_t marks = block.any_of('<', '&', ']', '\xEF'); marks != 0;) {
      const std::size_t place = at + take_lowest(marks);
      const char mark = element[place];
      // U+FFFE and U+FFFF are no characters, not even in CDATA.
      if (mark == '\xEF' ? element[place + 1] == '\xBF'
                         : mark == ']' && place >= checked && element.substr(place).starts_with("]]>")) {
        return false;
      }
      if (place >= checked && (mark == '<' || mark == '&')) {
        checked = mark == '<' ? past_markup(element, place, depth) : past_reference(element, place);
        if (checked == not_plain || depth >= most_depth || (depth == 0) != (checked == element.size())) {
          return false;
        }
      }
    }
  }
  return checked == element.size();
}

}  // namespace pricefeed
