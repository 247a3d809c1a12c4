#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "match/brand_aliases.hpp"
#include "model/article.hpp"
#include "model/hash.hpp"

namespace pricefeed {

/// An article's brand, title and part number as `searchable` words.
std::string words_of(const Article& article, const BrandAliases& aliases);

/// Such words run together, with their edges noted aside. So `TX-43E302B` and `tx 43e302b` are the same text.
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

  /// Where the run of letters or digits ends that starts there.
  std::size_t end_of_run(std::size_t begin) const;

  /// Its words, their pairs, and stretches of up to three runs around a number. Some may repeat.
  void add_keys(std::vector<Hash>& keys) const;

  std::string text;
  std::vector<Edge> edges;  ///< Before each character, and after the last.
  std::vector<Word> words;
  std::int64_t quantity = 1;  ///< The pieces that it says it is: 2 for `2-pack` or `twin pack`.

 private:
  std::int64_t find_quantity() const;
};

/// Whether an offer is still what it was, so that a decision about it holds.
bool is_same_article(const Article& before, const Article& after);

}  // namespace pricefeed
