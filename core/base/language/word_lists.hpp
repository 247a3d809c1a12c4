#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace re2 {
class RE2;
}

// The two ways to look text up in the language files. Build each list once, as a static.
namespace pricefeed {

/// Whole phrases, whatever their case, accents, spaces, hyphens and underscores. A part of a text never
/// counts: `niet op voorraad` contains `op voorraad`.
class Phrases {
 public:
  /// The phrases under these keys of a table. The keys must be literals.
  Phrases(std::string_view table, std::initializer_list<std::string_view> keys);

  /// The key under which the text is listed; empty if it is not.
  std::string_view meaning_of(std::string_view text) const;
  bool contains(std::string_view text) const { return !meaning_of(text).empty(); }

 private:
  std::unordered_map<std::string, std::string_view> meanings_;
};

/// The words of a name, in plain letters: `prixTTC_2` has `prix`, `ttc` and `2`.
std::vector<std::string> words_of(std::string_view name);

/// Parts of words, from the table `stems`.
class Stems {
 public:
  explicit Stems(std::string_view key);

  /// `text` has an underscore before and after each word, as `_prix_ttc_` has.
  bool found_in(std::string_view text) const;
  /// True if the word is a stem with a short ending: `aktiviert` is one of `aktiv`, and `aktivkohlefilter` is
  /// not.
  bool has_inflection(const std::string& word) const;

 private:
  std::vector<std::string> stems_;
  std::shared_ptr<const re2::RE2> any_;
};

/// The name's words in the form that `Stems::found_in` takes.
std::string underscored(std::string_view name);

}  // namespace pricefeed
