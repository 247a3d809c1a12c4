#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "model/terms.hpp"
#include "rules/match/alignment.hpp"

// Whether two shops mean the same article, where no catalogue says what the articles are.
namespace pricefeed {

/// What a shop says of an article, besides its words.
struct Claim {
  std::uint32_t shop = 0;
  PriceBasis basis = 0;
  MatchKey gtin = 0;  ///< Zero unless it is a public one.
  float price = 0;    ///< Without a sale.
  bool is_cut_off = false;
};

/// How often shops tell their own articles apart by a word. `peach` often is all that differs between two
/// titles of one shop, and `bottle` seldom is. So a title that lacks `peach` is probably another article.
class TellingWords {
 public:
  /// `claims` are in the order of the index's rows.
  TellingWords(const TitleIndex& titles, std::span<const Claim> claims);

  /// From 0 to 1. It is a quarter for a word that is never seen.
  float share_of(std::string_view word) const;

 private:
  struct Tally {
    std::uint32_t seen = 0;
    std::uint32_t telling = 0;
  };

  std::vector<Tally> tallies_;  ///< By the hash of a word's stem.
};

/// One side of a comparison.
struct ClaimedTitle : WeighedTitle {
  Claim claim;
  std::string_view brand;  ///< The first word of its brand field.
};

/// The signs for and against two titles being one article.
struct Likeness {
  enum Sign : std::uint8_t {
    prior,
    same_words,
    best_covered,
    rare_words_covered,
    telling_word,
    both_have_own_word,
    both_have_own_number,
    both_have_own_code,
    shared_code,
    whole_code,
    one_size,
    price_gap,
    sign_count,
  };
  using Signs = std::array<float, sign_count>;
  struct Weight {
    std::string_view name;
    float value;
  };

  /// In the order of the signs. `./dev tune` fits them.
  static std::span<const Weight, sign_count> weights();

  Likeness(const ClaimedTitle& one, const ClaimedTitle& other, const TellingWords& telling_words);

  Signs signs{};
};

/// The hard limit that keeps two titles apart however alike they are, as in "the sizes differ"; empty for
/// none.
std::string_view hard_limit_between(const ClaimedTitle& one, const ClaimedTitle& other);

/// The limits that need no look at the words.
std::string_view plain_limit_between(const ClaimedTitle& one, const ClaimedTitle& other);

}  // namespace pricefeed
