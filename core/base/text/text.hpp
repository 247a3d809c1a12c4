#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// All text is UTF-8.
namespace pricefeed {

struct Character {
  std::int32_t code;  ///< Negative for a byte that is not valid UTF-8.
  std::size_t size;
};

/// `text` must not be empty.
Character first_character(std::string_view text);

/// The offset of the first byte that is not valid UTF-8, or npos.
std::size_t find_invalid_utf8(std::string_view text);

/// The start of the text, in at most that many bytes and without cutting a character in two.
std::string_view shortened(std::string_view text, std::size_t most);

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

/// The text without the white space around it, no-break spaces included.
std::string_view trim_slowly(std::string_view text);
inline std::string_view trim(std::string_view text) {
  const auto is_visible_ascii = [](char c) { return static_cast<signed char>(c) > ' '; };
  return text.empty() || (is_visible_ascii(text.front()) && is_visible_ascii(text.back()))
             ? text
             : trim_slowly(text);
}

/// The trimmed pieces between any of the separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// What `show` makes of each item, with the separator between them.
template <class Items, class Show>
std::string joined(const Items& items, std::string_view separator, const Show& show) {
  std::string text;
  for (std::string_view before; const auto& item : items) {
    text.append(std::exchange(before, separator)).append(show(item));
  }
  return text;
}

/// The number, when the text is one and nothing else.
std::optional<std::int64_t> parse_integer(std::string_view text);

std::string ascii_lower(std::string_view text);
std::string ascii_upper(std::string_view text);

/// Whether a name fits a pattern in which each `*` stands for any text. The case of ASCII letters does not
/// count.
bool fits_pattern(std::string_view name, std::string_view pattern);

/// Text as it is published: NFC, trimmed, with line feeds for line ends and no other control characters.
void assign_clean(std::string& target, std::string_view text);

/// Turns each run of white space in a trimmed text into one space.
void collapse_spaces(std::string& text);

/// Resolves `&amp;`, `&#233;` and their like, which shops leave in names that came from their web pages.
void decode_entities(std::string& text);

/// Takes out the HTML tags that shops leave in names. Other text between `<` and `>` stays.
void strip_tags(std::string& text);

/// Percent-encodes the spaces in a link.
std::string with_encoded_spaces(std::string_view link);

/// The text in a form that compares without regard to case.
std::string case_folded(std::string_view text);

/// The text in lower case and without accents. Beyond ASCII, only letters and digits remain.
std::string without_accents(std::string_view text);

/// Like `without_accents`, and without strokes too: `Wysyłka` gives `wysylka`.
std::string plain_letters(std::string_view text);

/// The form in which names and codes are compared: without case, spaces and hyphens.
std::string folded(std::string_view text);

}  // namespace pricefeed
