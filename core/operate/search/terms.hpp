#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/offer.hpp"

namespace pricefeed {

// A search compares terms. A record's terms are its words, and marked terms for its id, GTINs and link. A
// term has only letters, digits and `_`.

/// Changes whenever the same record would get other terms, so that an index is built anew.
inline constexpr int terms_version = 3;

/// The terms of an offer or a product, sorted.
std::vector<std::string> terms_of(const Offer& record);

/// One way in which a record can fit what was typed.
struct Probe {
  struct Term {
    std::string text;
    bool is_start = false;  ///< It also fits the terms that start with it.
  };
  using Spelling = std::vector<Term>;  ///< All its terms must fit.
  using Word = std::vector<Spelling>;  ///< One of its spellings must fit.

  std::string_view by;  ///< "id", "gtin", "link" or "title"
  std::vector<Word> words;
  bool is_last_resort = false;  ///< It counts only if the probes before it find nothing.

  bool fits(const std::vector<std::string>& terms) const;
  /// Gives the terms that start so, or nothing if it cannot.
  using Complete = std::function<std::optional<std::vector<std::string>>(const std::string&)>;
  /// The same test as an FTS5 query. FTS5 reads all entries for a start before it gives the first, so it is
  /// told the whole terms where they are known.
  std::string to_query(const Complete& complete) const;
};

enum class WordFit : std::uint8_t { by_start, whole };

/// The probes for an id, a GTIN, a link or words, the surest first.
std::vector<Probe> probes_for(std::string_view text, WordFit fit);

}  // namespace pricefeed
