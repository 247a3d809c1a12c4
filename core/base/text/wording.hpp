#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

#include <fmt/format.h>

// The pieces that messages for people are made of.
namespace pricefeed {

/// "1,234,567"
std::string grouped(std::int64_t number);

/// "1 offer", "1,200 offers"
std::string counted(std::int64_t number, std::string_view noun);

/// "412 bytes", "1.4 MiB"
std::string byte_size(std::int64_t bytes);

/// Untrusted text made fit for one line of a terminal, log or mail: valid UTF-8, no control characters,
/// and cut after `most` characters.
std::string printable(std::string_view text, std::size_t most = 120);

/// "a, b, c and 12 more"
std::string listed(std::span<const std::string> words, std::size_t most = 12);

/// The text's length in characters.
std::size_t width_of(std::string_view text);

/// Broken between words into lines of at most `columns`, each indented and ended.
std::string wrapped(std::string_view text, std::size_t columns, std::size_t indent);

/// The word, in quotes if a shell would need them, for a command that is to be pasted.
std::string shell_word(std::string_view word);

/// The number of single-character edits between two words.
std::size_t edit_distance(std::string_view from, std::string_view to);

/// Whether `word` is `right` with a letter wrong, or two swapped. Short words are too like each other to
/// tell.
bool is_misspelling(std::string_view word, std::string_view right);

/// The candidate that `word` is most likely a misspelling of; empty when there is none.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

/// An error whose message is for a person. It takes the message, or a format and its values.
class WordedError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  template <class First, class... Others>
  WordedError(fmt::format_string<const First&, const Others&...> format, const First& first,
              const Others&... others)
      : std::runtime_error(fmt::format(format, first, others...)) {}
};
}  // namespace pricefeed
