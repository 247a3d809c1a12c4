#include "match/searchable.hpp"

#include <algorithm>
#include <cstdlib>

#include <utf8proc.h>

#include "model/text.hpp"
#include "os/handle.hpp"

namespace pricefeed {
namespace {

/// Leaves no character beyond ASCII but letters and digits.
std::string without_accents(std::string_view text) {
  const auto signs_to_spaces = [](utf8proc_int32_t code, void* /*unused*/) {
    const bool is_sign = code >= 0x80 && utf8proc_category(code) > UTF8PROC_CATEGORY_NO;
    return !is_sign ? code : code == U'×' ? 'x' : utf8proc_category(code) == UTF8PROC_CATEGORY_PD ? '-' : ' ';
  };
  utf8proc_uint8_t* result = nullptr;
  const auto options = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK;
  const auto size =
      utf8proc_map_custom(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &result,
                          static_cast<utf8proc_option_t>(options), signs_to_spaces, nullptr);
  const Handle<utf8proc_uint8_t, std::free> owner(result);
  return size < 0 ? "" : std::string(result, result + size);
}

}  // namespace

std::string run_together(std::string words) {
  std::erase_if(words, [](char c) { return c == ' ' || c == '-'; });
  return words;
}

std::string searchable(std::string_view text) {
  const auto is_ascii = [](unsigned char byte) { return byte < 0x80; };
  const std::string plain = std::ranges::all_of(text, is_ascii) ? ascii_lower(text) : without_accents(text);
  std::string words;
  words.reserve(plain.size());
  char gap = 0;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char c = plain[at];
    if ((c == '.' || c == ',') && at > 0 && is_digit(plain[at - 1]) && is_digit(plain[at + 1])) {
      const bool is_just_zero = plain[at + 1] == '0' && !is_digit(plain[at + 2]);
      is_just_zero ? void(++at) : words.push_back('.');
    } else if (c == '+' && at > 0 && is_digit(plain[at - 1]) && plain[at + 1] <= ' ') {  // `S8+`
      words += " plus";
    } else if (is_letter(c) || is_digit(c) || !is_ascii(static_cast<unsigned char>(c))) {
      if (gap != 0 && !words.empty()) {
        words += gap;
      }
      words += c;
      gap = 0;
    } else {
      gap = c <= ' ' || gap == ' ' ? ' ' : '-';
    }
  }
  return words;
}

}  // namespace pricefeed
