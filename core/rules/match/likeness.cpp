#include "rules/match/likeness.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "model/size_parser.hpp"
#include "rules/match/clues.hpp"

namespace pricefeed {
namespace {

bool is_plain_word(const Title::Word& word) {
  return !word.has_digit && word.size() > 2;
}

/// Plurals and abbreviations mostly start alike.
Hash stem_of(std::string_view word) {
  return hash_of(word.substr(0, 5));
}

/// How the words of one title fare in the other.
struct UnsharedWords {
  UnsharedWords(const ClaimedTitle& title, const Alignment::Characters& shared, const Title& other,
                const TellingWords& telling_words) {
    for (std::size_t at = 0; at < title.words.size(); ++at) {
      const Title::Word& word = title.words[at];
      const bool is_cut_off = title.claim.is_cut_off && at + 1 == title.words.size();
      float share = share_of(word, shared);
      if (share < 1 && word.is_measure && !size_in_title(title[word]).empty()) {
        continue;  // The sizes are compared by themselves.
      }
      if (share < 1 && (is_cut_off || !word.has_digit) && has_akin_word(other, title[word], is_cut_off)) {
        share = 1;
      }
      const float rarity = title.rarities[at];
      all.add(rarity, share);
      rarest.add(rarity * rarity * rarity, share);
      if (share < 1 && is_model_code(word)) {
        code = std::max(code, share < 0.75F ? rarity : rarity / 2);
      } else if (share < 1 && word.has_digit) {
        number = std::max(number, rarity);
      } else if (share < 0.7F && is_plain_word(word)) {
        telling = std::max(telling, telling_words.share_of(title[word]));
      }
    }
  }

  Coverage all;
  Coverage rarest;
  // The strongest of each kind of word that the other title lacks.
  float code = 0;
  float number = 0;
  float telling = 0;
};

/// True for `unsalted` beside `salted`: a word is one of the other title's, with a start that the other
/// lacks.
bool has_other_prefix(const Title& title, const Alignment::Characters& shared, const Title& other) {
  return std::ranges::any_of(title.words, [&](const Title::Word& word) {
    return is_plain_word(word) && !shared[word.begin] &&
           std::ranges::any_of(other.words, [&](const Title::Word& own) {
             return own.size() >= 5 && own.size() + 2 <= word.size() && title[word].ends_with(other[own]) &&
                    !title.has_word(other[own]);
           });
  });
}

/// The differences that `offer` shows from `product`.
std::string_view limit_in_words(const ClaimedTitle& offer, const ClaimedTitle& product) {
  const Alignment shared(offer, product);
  const Clues clues(offer, product, shared);
  const auto shows = [&](auto... any) { return ((clues.strength_of(any) >= 0.5F) || ...); };
  const bool shares_code = shared.whole_code.strength >= 0.5F;
  using enum Clue;
  const auto limits = std::to_array<std::pair<bool, std::string_view>>({
      {shows(other_brand), "the brands differ"},
      {shows(other_quantity), "the packs differ"},
      {shows(other_measure, other_fit), "the sizes differ"},
      {shows(other_colour), "the colours differ"},
      {shows(other_variant, other_digits, other_ending), "the models differ"},
      {!shares_code && shows(other_code, other_number, replaced), "a code, a number or a word differs"},
      {!shares_code && has_other_prefix(offer, shared.of_offer, product), "a word differs at its start"},
      {shows(accessory), "one seems to be an accessory"},
  });
  const auto* first = std::ranges::find_if(limits, [](const auto& limit) { return limit.first; });
  return first != limits.end() ? first->second : "";
}

}  // namespace

// Each title is hashed whole, and once without each plain word. Equal hashes are two titles of one shop that
// differ in just those words.
TellingWords::TellingWords(const TitleIndex& titles, std::span<const Claim> claims)
    : tallies_(std::bit_ceil(claims.size() + 50'000)) {
  constexpr std::uint32_t no_word = UINT32_MAX;
  struct Variation {
    Hash rest;
    std::uint32_t left_out;  ///< A position in `tallies_`.

    auto operator<=>(const Variation&) const = default;
  };
  LargeArray<Variation> variations;
  Title title;
  for (TitleIndex::Row row = 0; row < claims.size(); ++row) {
    title.assign(titles.words(row));
    Hash whole = claims[row].shop;
    for (const Title::Word& word : title.words) {
      whole += word.has_digit ? hash_of(title[word]) : is_plain_word(word) ? stem_of(title[word]) : 0;
    }
    variations.push_back({whole, no_word});
    for (const Title::Word& word : title.words) {
      if (const Hash stem = stem_of(title[word]); is_plain_word(word)) {
        variations.push_back({whole - stem, static_cast<std::uint32_t>(stem % tallies_.size())});
        ++tallies_[stem % tallies_.size()].seen;
      }
    }
  }
  std::ranges::sort(variations);
  const auto* const end = std::unique(variations.begin(), variations.end());
  for (const auto* one = variations.begin(); one != end; ++one) {
    const bool has_twin = (one != variations.begin() && one[-1].rest == one->rest) ||
                          (one + 1 != end && one[1].rest == one->rest);
    if (has_twin && one->left_out != no_word) {
      ++tallies_[one->left_out].telling;
    }
  }
}

float TellingWords::share_of(std::string_view word) const {
  const Tally& tally = tallies_[stem_of(word) % tallies_.size()];
  return (static_cast<float>(tally.telling) + 0.5F) / (static_cast<float>(tally.seen) + 2);
}

std::span<const Likeness::Weight, Likeness::sign_count> Likeness::weights() {
  // docs/products.md says on which sets they were fitted.
  static constexpr auto all = std::to_array<Weight>({
      {"prior", -3.13F},
      {"same_words", 1.90F},
      {"best_covered", 3.14F},
      {"rare_words_covered", 2.60F},
      {"telling_word", -6.83F},
      {"both_have_own_word", -0.40F},
      {"both_have_own_number", -1.89F},
      {"both_have_own_code", -1.67F},
      {"shared_code", 2.99F},
      {"whole_code", 2.79F},
      {"one_size", -0.36F},
      {"price_gap", -0.23F},
  });
  return all;
}

Likeness::Likeness(const ClaimedTitle& one, const ClaimedTitle& other, const TellingWords& telling_words) {
  const Alignment shared(one, other);
  const UnsharedWords first(one, shared.of_offer, other, telling_words);
  const UnsharedWords second(other, shared.of_product, one, telling_words);
  signs[prior] = 1;
  signs[same_words] = if_so(one.text == other.text);
  signs[best_covered] = std::max(first.all.share(), second.all.share());
  signs[rare_words_covered] = std::min(first.rarest.share(), second.rarest.share());
  signs[telling_word] = std::max(first.telling, second.telling);
  signs[both_have_own_word] = if_so(first.telling > 0 && second.telling > 0);
  signs[both_have_own_number] = std::min(first.number, second.number);
  signs[both_have_own_code] = std::min(first.code, second.code);
  signs[shared_code] = shared.best_code.strength;
  signs[whole_code] = shared.whole_code.strength;
  signs[one_size] = if_so(one.size.empty() != other.size.empty());
  // It counts in doublings of a gap of 2%. Prices that cannot be compared count as a usual gap.
  const float gap =
      one.claim.basis == other.claim.basis ? std::abs(std::log(one.claim.price / other.claim.price)) : 0.1F;
  signs[price_gap] = std::log1p(std::min(gap, 1.F) / 0.02F);
}

std::string_view plain_limit_between(const ClaimedTitle& one, const ClaimedTitle& other) {
  const auto lacks_brand_of = [](const ClaimedTitle& title, const ClaimedTitle& branded) {
    return title.text.find(branded.brand) == std::string::npos;
  };
  const auto part_number_of = [](const Title& title) {
    return std::string_view(title.text).substr(title.name_size);
  };
  const auto lacks_part_number_of = [&](const Title& title, const Title& numbered) {
    return title.text.find(part_number_of(numbered)) == std::string::npos;
  };
  return one.claim.gtin != 0 && other.claim.gtin != 0                           ? "their GTINs decide"
         : fit_of(one.size, other.size) >= SizeFit::near                        ? "the sizes differ"
         : lacks_brand_of(one, other) && lacks_brand_of(other, one)             ? "the brands differ"
         : lacks_part_number_of(one, other) && lacks_part_number_of(other, one) ? "the part numbers differ"
                                                                                : "";
}

std::string_view hard_limit_between(const ClaimedTitle& one, const ClaimedTitle& other) {
  std::string_view limit = plain_limit_between(one, other);
  limit = limit.empty() ? limit_in_words(one, other) : limit;
  return limit.empty() ? limit_in_words(other, one) : limit;
}

}  // namespace pricefeed
