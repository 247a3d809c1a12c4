#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace pricefeed {

inline std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const char byte : bytes) {
    const auto value = static_cast<unsigned char>(byte);
    text.append({digits[value / 16U], digits[value % 16U]});
  }
  return text;
}

inline std::optional<std::string> from_hex(std::string_view text) {
  std::string bytes;
  for (unsigned char byte = 0;
       text.size() >= 2 && std::from_chars(text.data(), text.data() + 2, byte, 16).ptr == text.data() + 2;
       text.remove_prefix(2)) {
    bytes += static_cast<char>(byte);
  }
  return text.empty() ? std::optional(bytes) : std::nullopt;
}

}  // namespace pricefeed
