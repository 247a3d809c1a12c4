#include "base/language/word_lists.hpp"

#include <algorithm>

#include <re2/re2.h>

#include "base/language/languages.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"

namespace pricefeed {
namespace {

std::string phrase_key(std::string_view text) {
  std::string key = plain_letters(text);
  std::erase_if(key, [](unsigned char c) { return c <= ' ' || c == '-' || c == '_'; });
  return key;
}

}  // namespace

Phrases::Phrases(std::string_view table, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    for (const std::string& phrase : words_in_all_languages(table, key)) {
      meanings_.emplace(phrase_key(phrase), key);
    }
  }
}

std::string_view Phrases::meaning_of(std::string_view text) const {
  constexpr std::size_t longest_phrase = 200;
  const auto found = text.size() <= longest_phrase ? meanings_.find(phrase_key(text)) : meanings_.end();
  return found == meanings_.end() ? "" : found->second;
}

std::string underscored(std::string_view name) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  name = shortened(name.substr(name.starts_with("g:") ? 2 : 0), 200);
  std::string spaced = " ";
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    const char before = at > 0 ? name[at - 1] : ' ';
    const bool ends_capitals =
        is_upper(before) && at + 1 < name.size() && is_letter(name[at + 1]) && !is_upper(name[at + 1]);
    if (is_digit(c) != is_digit(before) ||
        (is_upper(c) && ((is_letter(before) && !is_upper(before)) || ends_capitals))) {
      spaced += ' ';
    }
    spaced += is_letter(c) || is_digit(c) || (c & 0x80) != 0 ? c : ' ';
  }
  std::string text = plain_letters(spaced += ' ');
  std::ranges::replace(text, ' ', '_');
  text.erase(
      std::unique(text.begin(), text.end(), [](char one, char next) { return one == '_' && next == '_'; }),
      text.end());
  return text;
}

std::vector<std::string> words_of(std::string_view name) {
  const std::string text = underscored(name);
  const auto words = split(text, "_");
  return {words.begin(), words.end()};
}

Stems::Stems(std::string_view key)
    : stems_(words_in_all_languages("stems", key)),
      any_(std::make_shared<const RE2>(
          joined(stems_, "|", [](const std::string& stem) { return RE2::QuoteMeta(stem); }), RE2::Latin1)) {}

bool Stems::found_in(std::string_view text) const {
  return RE2::PartialMatch(text, *any_);
}

bool Stems::has_inflection(const std::string& word) const {
  constexpr std::size_t longest_ending = 5;
  const std::string text = "_" + word + "_";
  return found_in(text) && std::ranges::any_of(stems_, [&](const std::string& stem) {
           return text.find(stem) != std::string::npos && width_of(word) <= width_of(stem) + longest_ending;
         });
}

}  // namespace pricefeed
