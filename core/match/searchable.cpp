#include "match/searchable.hpp"

#include <algorithm>

#include "text/text.hpp"

namespace pricefeed {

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
