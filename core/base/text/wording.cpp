#include "base/text/wording.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include <fmt/core.h>

#include "base/text/text.hpp"

namespace pricefeed {

std::string grouped(std::int64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", grouped(number / 1000), number % 1000);
}

std::string counted(std::int64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string byte_size(std::int64_t bytes) {
  if (bytes < 1024) {
    return counted(bytes, "byte");
  }
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB"};
  double size = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; size >= 1024 && unit + 1 < units.size(); ++unit) {
    size /= 1024;
  }
  return fmt::format("{:.{}f} {}", size, size == static_cast<int>(size) ? 0 : 1, units.at(unit));
}

std::string printable(std::string_view text, std::size_t most) {
  std::string shown;
  for (; !text.empty() && most > 0; --most) {
    const auto [code, size] = first_character(text);
    if (code == '\t' || code == '\n' || code == '\r') {
      shown += ' ';
    } else if (code < 0x20 || (code >= 0x7F && code < 0xA0)) {
      shown += "\uFFFD";
    } else {
      shown += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return text.empty() ? shown : shown + "…";
}

std::string listed(std::span<const std::string> words, std::size_t most) {
  std::string list;
  for (const auto& word : words.first(std::min(most, words.size()))) {
    list += (list.empty() ? "" : ", ") + printable(word, 60);
  }
  return words.size() > most ? fmt::format("{} and {} more", list, words.size() - most) : list;
}

std::size_t width_of(std::string_view text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string wrapped(std::string_view text, std::size_t columns, std::size_t indent) {
  std::string lines(indent, ' ');
  std::size_t width = indent;
  for (const std::string_view word : split(text, " ")) {
    if (width > indent && width + 1 + width_of(word) > columns) {
      lines.append("\n").append(indent, ' ');
      width = indent;
    } else if (width > indent) {
      lines += ' ';
      ++width;
    }
    lines += word;
    width += width_of(word);
  }
  return lines + '\n';
}

std::string shell_word(std::string_view word) {
  std::string quoted = "'";
  bool plain = !word.empty();
  for (const char c : word) {
    plain =
        plain && (is_letter(c) || is_digit(c) || std::string_view("/._-").find(c) != std::string_view::npos);
    quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  }
  return plain ? std::string(word) : quoted + "'";
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

bool is_misspelling(std::string_view word, std::string_view right) {
  const std::size_t distance = edit_distance(word, right);
  return distance == 0 ||
         (right.size() > 3 && (distance == 1 || (distance == 2 && std::ranges::is_permutation(word, right))));
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  const auto best = std::ranges::min_element(
      candidates, {}, [&](const std::string& candidate) { return edit_distance(word, candidate); });
  return best == candidates.end() ? "" : *best;
}

}  // namespace pricefeed
