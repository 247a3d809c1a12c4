#include "base/text/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <stdexcept>

#include <fnmatch.h>
#include <re2/re2.h>
#include <simdjson.h>
#include <utf8proc.h>

namespace pricefeed {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

std::string transformed_piece(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(bytes_of(text), static_cast<utf8proc_ssize_t>(text.size()), &result,
                   static_cast<utf8proc_option_t>(options | UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, &std::free);
  if (size < 0) {
    throw std::invalid_argument(utf8proc_errmsg(size));
  }
  return {reinterpret_cast<const char*>(result), static_cast<std::size_t>(size)};
}

/// Whether normalising could join it to the character before.
bool may_combine(std::int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  const bool is_hangul_jamo = code >= 0x1160 && code <= 0x11FF;
  return is_hangul_jamo || (category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME);
}

/// utf8proc sorts a run of combining marks in quadratic time, so it gets the text in short pieces. A piece
/// ends inside a run only if that is longer than any language has.
std::string transformed(std::string_view text, int options) {
  constexpr std::size_t usual_piece = 96;
  constexpr std::size_t longest_piece = 2 * usual_piece;
  std::string result;
  while (!text.empty()) {
    std::size_t size = std::max<std::size_t>(shortened(text, usual_piece).size(), 1);
    for (Character next{}; size < std::min(text.size(), longest_piece) &&
                           may_combine((next = first_character(text.substr(size))).code);) {
      size += next.size;
    }
    result += transformed_piece(text.substr(0, size), options);
    text.remove_prefix(size);
  }
  return result;
}

void append_character(std::string& target, std::int32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  target.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
}

bool is_space(std::int32_t code) {
  if (code < 0x80) {
    return code == ' ' || (code >= '\t' && code <= '\r');
  }
  return code == 0x200B || code == 0xFEFF || utf8proc_category(code) == UTF8PROC_CATEGORY_ZS;
}

bool is_control(unsigned char byte) {
  return byte < 0x20 && byte != '\n' && byte != '\t';
}

struct UnusualBytes {
  bool has_low = false;   ///< A byte below a space.
  bool has_high = false;  ///< One from 0xCC up.
};

/// Eight bytes at a time, since most values are too short for the compiler's vector loop.
UnusualBytes survey(std::string_view text) {
  constexpr std::uint64_t each = 0x0101010101010101;
  constexpr std::uint64_t top = 0x80 * each;
  std::uint64_t low = 0;
  std::uint64_t high = 0;
  const auto take = [&](std::uint64_t word) {
    low |= (word - ' ' * each) & ~word;
    high |= ((word & ~top) + (0x100 - 0xCC) * each) & word;
  };
  std::uint64_t word = ' ' * each;
  if (text.size() < sizeof word) {
    for (const char byte : text) {
      word = word << 8 | static_cast<unsigned char>(byte);
    }
    take(word);
  }
  for (std::size_t at = 0; text.size() >= sizeof word && at < text.size(); at += sizeof word) {
    std::memcpy(&word, &text[std::min(at, text.size() - sizeof word)], sizeof word);
    take(word);
  }
  return {(low & top) != 0, (high & top) != 0};
}

/// The character that an entity's name stands for, or 0.
std::int32_t entity_value(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::int32_t>, 6> named{
      {{"amp", '&'}, {"lt", '<'}, {"gt", '>'}, {"quot", '"'}, {"apos", '\''}, {"nbsp", 0xA0}}};
  for (const auto& [known, code] : named) {
    if (name == known) {
      return code;
    }
  }
  if (!name.starts_with('#')) {
    return 0;
  }
  const bool hexadecimal = name.starts_with("#x") || name.starts_with("#X");
  name.remove_prefix(hexadecimal ? 2 : 1);
  std::int32_t code = 0;
  const auto result = std::from_chars(name.begin(), name.end(), code, hexadecimal ? 16 : 10);
  return result.ptr == name.end() && code >= ' ' && utf8proc_codepoint_valid(code) ? code : 0;
}

}  // namespace

Character first_character(std::string_view text) {
  if (static_cast<unsigned char>(text.front()) < 0x80) {
    return {text.front(), 1};
  }
  utf8proc_int32_t code = 0;
  const auto size = utf8proc_iterate(bytes_of(text), static_cast<utf8proc_ssize_t>(text.size()), &code);
  return size < 0 ? Character{-1, 1} : Character{code, static_cast<std::size_t>(size)};
}

std::size_t find_invalid_utf8(std::string_view text) {
  if (text.size() >= 32 && simdjson::validate_utf8(text)) {
    return std::string_view::npos;
  }
  for (std::size_t at = 0; at < text.size();) {
    const auto [code, size] = first_character(text.substr(at));
    if (code < 0) {
      return at;
    }
    at += size;
  }
  return std::string_view::npos;
}

std::string_view shortened(std::string_view text, std::size_t most) {
  while (most > 0 && most < text.size() && (text[most] & 0xC0) == 0x80) {
    --most;
  }
  return text.substr(0, most);
}

std::string_view trim_slowly(std::string_view text) {
  while (!text.empty()) {
    const auto [code, size] = first_character(text);
    if (!is_space(code)) {
      break;
    }
    text.remove_prefix(size);
  }
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xC0) == 0x80) {
      --last;
    }
    if (!is_space(first_character(text.substr(last)).code)) {
      break;
    }
    text = text.substr(0, last);
  }
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (const auto piece = trim(text.substr(start, end - start)); !piece.empty()) {
      pieces.push_back(piece);
    }
    start = end + 1;
  }
  return pieces;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

std::string ascii_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    c = is_letter(c) ? static_cast<char>(c | 0x20) : c;
  }
  return lower;
}

std::string ascii_upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) {
    c = is_letter(c) ? static_cast<char>(c & ~0x20) : c;
  }
  return upper;
}

void assign_clean(std::string& target, std::string_view text) {
  text = trim(text);
  if (text.empty()) {
    target.clear();
    return;
  }
  const auto [has_low, has_high] = survey(text);
  // Text below U+0300, where the combining marks begin, is NFC as it stands.
  if (has_high) {
    target = transformed(text, 0);
  } else {
    target.assign(text);
  }
  if (has_low) {
    for (auto at = target.find('\r'); at != std::string::npos; at = target.find('\r', at + 1)) {
      target[at] = target[at + 1] == '\n' ? '\r' : '\n';
    }
    std::erase_if(target, is_control);
    target = std::string(trim(target));
  }
}

void collapse_spaces(std::string& text) {
  // Nearly all titles have single spaces only, and no other kind starts with any other byte.
  unsigned char suspect = 0;
  for (std::size_t at = 1; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    suspect |= static_cast<unsigned char>(static_cast<int>(byte < ' ') | static_cast<int>(byte == 0xC2) |
                                          static_cast<int>(byte >= 0xE1) |
                                          static_cast<int>(byte + text[at - 1] == 2 * ' '));
  }
  if (suspect == 0) {
    return;
  }
  std::size_t kept = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const auto [code, size] = first_character(rest);
    if (!is_space(code)) {
      for (const char byte : rest.substr(0, size)) {
        text[kept++] = byte;
      }
    } else if (kept > 0 && text[kept - 1] != ' ') {
      text[kept++] = ' ';
    }
    rest.remove_prefix(size);
  }
  text.resize(kept);
}

void decode_entities(std::string& text) {
  constexpr std::size_t longest_name = 9;
  if (text.find('&') == std::string::npos) {
    return;
  }
  std::string decoded;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t end =
        rest.front() == '&' ? rest.substr(0, longest_name + 2).find(';') : std::string::npos;
    if (const std::int32_t code = end == std::string::npos ? 0 : entity_value(rest.substr(1, end - 1))) {
      append_character(decoded, code);
      rest.remove_prefix(end + 1);
    } else {
      decoded += rest.front();
      rest.remove_prefix(1);
    }
  }
  assign_clean(text, decoded);
}

std::string with_encoded_spaces(std::string_view link) {
  std::string encoded;
  for (std::size_t space = 0; (space = link.find(' ')) != std::string_view::npos;
       link.remove_prefix(space + 1)) {
    encoded.append(link.substr(0, space)).append("%20");
  }
  return encoded.append(link);
}

std::string case_folded(std::string_view text) {
  const bool is_ascii = std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
  return is_ascii ? ascii_lower(text) : transformed(text, UTF8PROC_CASEFOLD);
}

void strip_tags(std::string& text) {
  static const RE2 inline_tag(
      R"((?i)</?(?:b|i|u|em|strong|span|font|sup|sub|small|a)(?:\s+[\w-]+=[^<>]*)?>)");
  static const RE2 block_tag(R"((?i)</?(?:br|p|div|h[1-6]|ul|li)(?:\s+[\w-]+=[^<>]*)?\s*/?>)");
  if (text.find('<') != std::string::npos) {
    RE2::GlobalReplace(&text, inline_tag, "");
    RE2::GlobalReplace(&text, block_tag, " ");
    text = std::string(trim(text));
  }
}

std::string without_accents(std::string_view text) {
  const auto signs_to_spaces = [](utf8proc_int32_t code, void* /*unused*/) {
    const bool is_sign = code >= 0x80 && utf8proc_category(code) > UTF8PROC_CATEGORY_NO;
    return !is_sign ? code : code == U'×' ? 'x' : utf8proc_category(code) == UTF8PROC_CATEGORY_PD ? '-' : ' ';
  };
  utf8proc_uint8_t* result = nullptr;
  const auto options = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK;
  const auto size = utf8proc_map_custom(bytes_of(text), std::ssize(text), &result,
                                        static_cast<utf8proc_option_t>(options), signs_to_spaces, nullptr);
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(result, &std::free);
  return size < 0 ? "" : std::string(result, result + size);
}

std::string plain_letters(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) {
    return ascii_lower(text);
  }
  // Unicode does not count these as letters with an accent.
  constexpr auto stroked = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"ı", "i"}, {"ł", "l"}, {"đ", "d"}, {"ø", "o"}, {"æ", "ae"}, {"œ", "oe"}});
  std::string plain = without_accents(text);
  for (const auto& [letter, replacement] : stroked) {
    for (std::size_t at = 0; (at = plain.find(letter, at)) != std::string::npos;) {
      plain.replace(at, letter.size(), replacement);
    }
  }
  return plain;
}

std::string folded(std::string_view text) {
  const bool needs_unicode = std::ranges::any_of(text, [](unsigned char byte) { return byte >= 0x80; }) &&
                             find_invalid_utf8(text) == std::string_view::npos;
  // LUMP turns the many dashes and spaces into their ASCII forms.
  std::string key =
      needs_unicode ? transformed(text, UTF8PROC_CASEFOLD | UTF8PROC_COMPAT | UTF8PROC_IGNORE | UTF8PROC_LUMP)
                    : std::string(text);
  std::size_t size = 0;
  char* const bytes = key.data();
  for (const char c : key) {
    bytes[size] = is_letter(c) ? static_cast<char>(c | 0x20) : c;
    size += c != '-' && static_cast<unsigned char>(c) > ' ' ? 1 : 0;
  }
  key.resize(size);
  return key;
}

bool fits_pattern(std::string_view name, std::string_view pattern) {
  std::string glob;
  for (const char c : pattern) {
    glob.append(c == '?' || c == '[' || c == '\\' ? "\\" : "") += c;
  }
  return ::fnmatch(glob.c_str(), std::string(name).c_str(), FNM_CASEFOLD) == 0;
}

}  // namespace pricefeed
