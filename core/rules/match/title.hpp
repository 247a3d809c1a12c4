#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory/hash.hpp"
#include "model/match.hpp"
#include "rules/match/brand_aliases.hpp"

namespace pricefeed {

/// A text's words without case and accents. Between them is a space where it had one, and else a hyphen for
/// whatever punctuation. A number keeps its decimals, after a point.
std::string searchable(std::string_view text);

/// Joins `searchable` words with nothing between them.
std::string run_together(std::string words);

/// Of `Sony Europe B.V.` only `sony` is the brand.
std::string brand_word(const Article& article, const BrandAliases& aliases);

/// An article's brand, title, content and part number as `searchable` words, with a tab before the last.
std::string words_of(const Article& article, const BrandAliases& aliases);

/// A title's `searchable` words run together, so that `TX-43E302B` and `tx 43e302b` are the same text.
class Title {
 public:
  static constexpr std::size_t longest = 250;

  enum class Edge : std::uint8_t {
    none,
    run,   ///< Between letters and digits.
    word,  ///< At punctuation.
    space,
  };

  struct Word {
    std::size_t begin = 0;
    std::size_t end = 0;
    bool has_digit = false;
    bool is_measure = false;  ///< A number with a short unit, as in `64gb`.

    std::size_t size() const { return end - begin; }
  };

  void assign(std::string_view searchable_words);

  std::string_view operator[](const Word& word) const { return part(word.begin, word.end); }
  std::string_view part(std::size_t begin, std::size_t end) const {
    return {text.data() + begin, end - begin};
  }

  /// Whether it has that word, or a run of letters or digits that is the word.
  bool has_word(std::string_view word) const;

  /// Whether it is a view into `text`.
  bool holds(std::string_view piece) const;
  /// A piece of `text`, from the space before it to the space after it, and with its hyphens again. Any other
  /// text stays as it is.
  std::string words_around(std::string_view piece) const;
  /// Where the run of letters or digits ends that starts there.
  std::size_t end_of_run(std::size_t begin) const;

  /// Gives the keys to search by, sorted: words, pairs of words, and short stretches around a number.
  void fill_keys(std::vector<Hash>& keys) const;

  std::string text;
  std::size_t name_size = 0;  ///< Of the text before the part number.
  std::vector<Edge> edges;    ///< Before each character, and after the last.
  std::vector<Word> words;
};

inline bool is_model_code(const Title::Word& word) {
  return word.has_digit && !word.is_measure && word.size() >= 4;
}

/// Whether the word names a variant of a model, as `plus` does.
bool names_variant(std::string_view word);
/// `for`, in some languages.
bool leads_to_host(std::string_view word);

/// Whether the shop has marked the title as shortened, with dots at its end.
bool is_marked_as_cut_off(std::string_view title);

/// What is left of two titles without the runs that both start with, and those that both end in.
struct Difference {
  std::string_view in_one;
  std::string_view in_other;
  std::size_t begin = 0;
};

Difference difference_of(const Title& one, const Title& other);

/// Whether an offer is still what it was, so that a decision about it holds.
bool is_same_article(const Article& before, const Article& after);

}  // namespace pricefeed
