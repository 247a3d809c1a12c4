#include "match/clues.hpp"

#include <algorithm>
#include <cmath>

#include "match/traits.hpp"
#include "text/text.hpp"

namespace pricefeed {
namespace {

using Edge = Title::Edge;
using Word = Title::Word;

struct Pair {
  const WeighedTitle& offer;
  const WeighedTitle& product;
  const Alignment& shared;
};

bool is_code(const Word& word) {
  return word.has_digit && !word.is_measure && word.size() >= 4;
}

void note_shared_code(const Pair& pair, Clues& clues) {
  const auto& [offer, product, shared] = pair;
  const auto [strength, begin, end, end_in_offer] = shared.best_code;
  const std::string_view code = product.part(begin, end);
  const bool product_goes_on = product.edges[end] < Edge::word && !shared.of_product[end];
  const bool offer_goes_on = offer.edges[end_in_offer] < Edge::word && !shared.of_offer[end_in_offer];
  const bool goes_on_in_digits = (product_goes_on && is_digit(product.text[end])) ||
                                 (offer_goes_on && is_digit(offer.text[end_in_offer]));
  const auto note = [&, whole = strength, theirs = offer.part(end_in_offer - code.size(), end_in_offer)](
                        Clue clue, bool holds) { clues.note(clue, whole * if_so(holds), theirs, code); };
  note(Clue::shared_code, true);
  note(Clue::other_digits, goes_on_in_digits);
  note(Clue::other_ending, product_goes_on && offer_goes_on);
  note(Clue::longer_code, offer_goes_on && !product_goes_on);
  note(Clue::added_suffix, offer.edges[end_in_offer] == Edge::word && !shared.of_offer[end_in_offer]);
}

/// The rarest of a product's codes that the offer does not have in full.
struct UnsharedCode {
  float rarity = 0;
  std::string_view text{};
};

UnsharedCode note_product_words(const Pair& pair, Clues& clues) {
  const auto& [offer, product, shared] = pair;
  Coverage all;
  Coverage rarest;
  UnsharedCode unshared_code;
  for (std::size_t at = 0; at < product.words.size(); ++at) {
    const Word& word = product.words[at];
    const float rarity = product.rarities[at];
    const float share = share_of(word, shared.of_product);
    all.add(rarity, share);
    rarest.add(rarity * rarity * rarity, if_so(share == 1));
    if (is_code(word)) {
      clues.note(Clue::product_has_code, rarity);
      clues.note(Clue::missing_code, rarity * if_so(share < 0.3F), "", product[word]);
      unshared_code =
          share < 1 && rarity > unshared_code.rarity ? UnsharedCode{rarity, product[word]} : unshared_code;
    }
    clues.note(Clue::missing_brand, if_so(at == 0 && share < 0.5F), "", product[word]);
  }
  clues.note(Clue::product_covered, rarest.share());
  clues.note(Clue::plain_product_covered,
             all.share() * if_so(clues.strength_of(Clue::product_has_code) == 0));
  return unshared_code;
}

void note_offer_words(const Pair& pair, UnsharedCode unshared_code, Clues& clues) {
  constexpr float weight_of_unknown = 0.6F;
  const auto& [offer, product, shared] = pair;
  Coverage all;
  for (std::size_t at = 0; at < offer.words.size(); ++at) {
    const Word& word = offer.words[at];
    const float rarity = offer.rarities[at];
    const float share = share_of(word, shared.of_offer);
    all.add(rarity > 0 ? rarity : weight_of_unknown, share);
    if (is_code(word) && share < 1) {
      // A bare number is as often the shop's own.
      clues.note(
          Clue::other_code,
          unshared_code.rarity * (rarity > 0 ? rarity : 1) * if_so(offer.end_of_run(word.begin) < word.end),
          offer[word], unshared_code.text);
    }
    if (at > 0 && share < 0.5F &&
        share_of(offer.words[at - 1], shared.of_offer) == 1) {  // `iphone 8` and then `plus`
      clues.note(Clue::added_word, rarity * if_so(!word.has_digit && shared.best_code.strength < 0.5F),
                 offer[word]);
    }
  }
  clues.note(Clue::offer_covered, all.share());
}

/// Calls `visit(before, number, after)` with each number that is not shared, and the runs around it.
template <class Visit>
void for_each_own_number(const Title& title, const Alignment::Characters& shared, const Visit& visit) {
  std::string_view before;
  for (std::size_t begin = 0, end = 0; begin < title.text.size();
       before = title.part(begin, end), begin = end) {
    end = title.end_of_run(begin);
    if (is_digit(title.text[begin]) && !shared[begin]) {
      visit(before, title.part(begin, end), title.part(end, title.end_of_run(end)));
    }
  }
}

void note_numbers(const Pair& pair, Clues& clues) {
  const auto is_same_word = [](std::string_view one, std::string_view other) {
    return !one.empty() && one == other && !is_digit(one.front());
  };
  for_each_own_number(
      pair.product, pair.shared.of_product, [&](auto before, std::string_view number, auto after) {
        for_each_own_number(
            pair.offer, pair.shared.of_offer,
            [&](auto their_before, std::string_view theirs, auto their_after) {
              const bool starts_word =
                  pair.product.edges[static_cast<std::size_t>(number.data() - pair.product.text.data())] >=
                  Edge::word;
              clues.note(Clue::other_measure, if_so(starts_word && is_same_word(after, their_after)),
                         {theirs.data(), theirs.size() + after.size()},
                         {number.data(), number.size() + after.size()});
              clues.note(Clue::other_number, if_so(is_same_word(before, their_before)), theirs, number);
            });
      });
}

/// The word at that position; empty beyond either end of the title.
std::string_view word_at(const Title& title, std::size_t at) {
  return at < title.words.size() ? title[title.words[at]] : "";
}

/// `Ultra AA battery` and `Ultra AAA battery`
void note_replaced_words(const Pair& pair, Clues& clues) {
  const auto& [offer, product, shared] = pair;
  for (std::size_t at = 0; at < product.words.size(); ++at) {
    const Word& word = product.words[at];
    if (is_code(word) || share_of(word, shared.of_product) == 1) {
      continue;
    }
    for (std::size_t in_offer = 0; in_offer < offer.words.size(); ++in_offer) {
      if (word_at(product, at - 1) == word_at(offer, in_offer - 1) &&
          word_at(product, at + 1) == word_at(offer, in_offer + 1) &&
          word.has_digit == offer.words[in_offer].has_digit) {
        clues.note(Clue::other_word, word.has_digit ? 1 : product.rarities[at], offer[offer.words[in_offer]],
                   product[word]);
      }
    }
  }
}

/// Beside a number, as in `8 Plus`, such a word nearly always names another model.
void note_variant(const Title& title, const Alignment::Characters& shared, Clues& clues) {
  const std::vector<Word>& words = title.words;
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (names_variant(title[words[at]]) && !shared[words[at].begin] && shared[words[at - 1].end - 1]) {
      const bool is_beside_number =
          words[at - 1].has_digit || (at + 1 < words.size() && words[at + 1].is_measure);
      clues.note(Clue::other_variant, is_beside_number ? 1 : 0.5F, title[words[at]]);
    }
  }
}

/// `Case for Apple iPhone 8`: most of what they share comes after the word.
void note_accessory(const Pair& pair, Clues& clues) {
  const Alignment::Characters& shared = pair.shared.of_offer;
  for (const Word& word : pair.offer.words) {
    if (leads_to_host(pair.offer[word]) && !shared[word.begin] && word.begin > 0) {
      clues.note(Clue::accessory, if_so(3 * (shared >> word.end).count() > 2 * shared.count()),
                 pair.offer[word]);
    }
  }
}

/// `Kettle 1.7 l red` and `Kettle 1.7 l white`
void note_traits(const Pair& pair, Clues& clues) {
  const Traits theirs(pair.offer);
  const Traits own(pair.product);
  for (const auto& [trait, clue] : {std::pair{Trait::colour, Clue::other_colour},
                                    {Trait::audience, Clue::other_fit},
                                    {Trait::garment_size, Clue::other_fit}}) {
    clues.note(clue, if_so(theirs[trait].contradict(own[trait])), theirs[trait].first_word,
               own[trait].first_word);
  }
  clues.note(Clue::accessory, if_so(theirs[Trait::accessory].all > own[Trait::accessory].all));
}

/// A large one is known by its number alone: `174 nappies` are `174 pcs`.
bool has_quantity_of(const Title& title, const Title& other) {
  return title.quantity == other.quantity || (title.quantity == 1 && other.quantity > 12 &&
                                              std::ranges::any_of(title.words, [&](const Word& word) {
                                                return parse_integer(title[word]) == other.quantity;
                                              }));
}

/// Two titles that are written alike, but for one short stretch, mostly mean that difference.
void note_lone_difference(const Pair& pair, Clues& clues) {
  const auto& [offer, product, shared] = pair;
  const auto [theirs, own, begin] = difference_of(offer, product);
  if (2 * own.size() > product.name_size || std::max(theirs.size(), own.size()) > 16) {
    return;
  }
  const auto has_digit = [](std::string_view text) { return std::ranges::any_of(text, is_digit); };
  const std::size_t end = begin + own.size();
  const std::size_t size = std::max(own.size(), theirs.size());
  // Shops are free with what they put at either end, and with all words beside a code that says it all.
  const bool is_in_name =
      begin > product.words.front().end && end < product.name_size && shared.whole_code.strength < 0.9F;
  const bool is_in_code =
      size <= 3 && ((begin > 0 && is_digit(product.text[begin - 1]) && product.edges[begin] == Edge::run) ||
                    (is_digit(product.text[end]) && product.edges[end] < Edge::space));
  if (own.empty()) {
    const bool follows_number = begin > 0 && is_digit(product.text[begin - 1]) && end < product.name_size;
    clues.note(Clue::inserted, if_so(!theirs.empty() && (is_in_name || (follows_number && size <= 2))),
               theirs);
  } else if (has_digit(own) && has_digit(theirs)) {
    clues.note(Clue::replaced, if_so(size <= 6), theirs, own);
  } else if (!theirs.empty() && !has_digit(own) && !has_digit(theirs)) {
    clues.note(Clue::replaced,
               if_so(is_in_code || (is_in_name && share_of({begin, end}, shared.of_product) < 1)), theirs,
               own);
  }
}

}  // namespace

Clues::Clues(const WeighedTitle& offer, const WeighedTitle& product, const Alignment& alignment)
    : offer_(&offer), product_(&product), shared_in_offer_(alignment.of_offer) {
  const Pair pair{offer, product, alignment};
  note_shared_code(pair, *this);
  note_offer_words(pair, note_product_words(pair, *this), *this);
  note_numbers(pair, *this);
  note_replaced_words(pair, *this);
  note_variant(offer, alignment.of_offer, *this);
  note_variant(product, alignment.of_product, *this);
  note_accessory(pair, *this);
  note_traits(pair, *this);
  note_lone_difference(pair, *this);

  note(Clue::other_quantity, if_so(!has_quantity_of(offer, product) && !has_quantity_of(product, offer)));
}

void Clues::note(Clue clue, float strength, std::string_view in_offer, std::string_view in_other) {
  if (Found& found = found_.at(static_cast<std::size_t>(clue)); strength > found.strength) {
    found = {strength, in_offer, in_other};
  }
}

float Clues::score() const {
  float score = prior_score;
  for (const ClueMeaning& meaning : clue_table()) {
    score += meaning.weight * strength_of(meaning.clue);
  }
  return score;
}

bool Clues::takes_a_person() const {
  // A title under which another shop sells the product has no difference that matters.
  if (strength_of(Clue::peer_has_title) == 1) {
    return strength_of(Clue::far_price) == 1 || strength_of(Clue::other_part_number) == 1;
  }
  return std::ranges::any_of(clue_table(), [&](const ClueMeaning& meaning) {
    return meaning.weighing == Weighing::set_to_ask && strength_of(meaning.clue) == 1;
  });
}

}  // namespace pricefeed
