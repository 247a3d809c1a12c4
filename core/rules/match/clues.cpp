#include "rules/match/clues.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>

#include <fmt/format.h>

#include "base/language/languages.hpp"
#include "base/text/text.hpp"

namespace pricefeed {
namespace {

using Edge = Title::Edge;
using Word = Title::Word;

struct Pair {
  const WeighedTitle& offer;
  const WeighedTitle& product;
  const Alignment& shared;
};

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
    if (is_model_code(word)) {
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
    if (is_model_code(word) && share < 1) {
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
  const Title& product = pair.product;
  for_each_own_number(product, pair.shared.of_product, [&](auto before, auto number, auto after) {
    const bool starts_word =
        product.edges[static_cast<std::size_t>(number.data() - product.text.data())] >= Edge::word;
    for_each_own_number(
        pair.offer, pair.shared.of_offer, [&](auto their_before, auto theirs, auto their_after) {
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
    if (is_model_code(word) || share_of(word, shared.of_product) == 1) {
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

/// `Case for Apple iPhone 8`: most of what they share comes after the word, and not all that is before it.
void note_accessory(const Pair& pair, Clues& clues) {
  const Alignment::Characters& shared = pair.shared.of_offer;
  for (const Word& word : pair.offer.words) {
    if (leads_to_host(pair.offer[word]) && !shared[word.begin] && word.begin > 0 &&
        (shared << (shared.size() - word.begin)).count() < word.begin) {
      clues.note(Clue::accessory, if_so(3 * (shared >> word.end).count() > 2 * shared.count()),
                 pair.offer[word]);
    }
  }
}

/// What plain words say about an article.
enum class Trait : std::uint8_t { colour, audience, garment_size, accessory };

/// The values of a trait that a title names.
struct TraitValues {
  std::string_view first_word;
  std::uint32_t all = 0;  ///< A bit for each value.

  bool contradict(const TraitValues& other) const {
    return all != 0 && other.all != 0 && (all & other.all) == 0;
  }
};

/// The values of the traits. Each is a key under `[titles]` in the language files, whose words all mean it.
constexpr auto trait_values = std::to_array<std::pair<Trait, std::string_view>>({
    {Trait::colour, "black"},        {Trait::colour, "white"},    {Trait::colour, "grey"},
    {Trait::colour, "red"},          {Trait::colour, "blue"},     {Trait::colour, "green"},
    {Trait::colour, "yellow"},       {Trait::colour, "gold"},     {Trait::colour, "pink"},
    {Trait::colour, "purple"},       {Trait::colour, "brown"},    {Trait::colour, "cream"},
    {Trait::audience, "men"},        {Trait::audience, "women"},  {Trait::audience, "kids"},
    {Trait::garment_size, "xs"},     {Trait::garment_size, "s"},  {Trait::garment_size, "m"},
    {Trait::garment_size, "l"},      {Trait::garment_size, "xl"}, {Trait::garment_size, "xxl"},
    {Trait::accessory, "accessory"},
});

/// In the order of Trait.
std::array<TraitValues, 4> traits_of(const Title& title) {
  static const auto value_by_word = [] {
    static std::deque<std::string> words;
    std::unordered_map<std::string_view, std::size_t> values;
    for (std::size_t at = 0; at < trait_values.size(); ++at) {
      for (const Language& language : languages()) {
        for (const std::string& word : language.words("titles", trait_values.at(at).second)) {
          values.emplace(words.emplace_back(without_accents(word)), at);
        }
      }
    }
    return values;
  }();

  std::array<TraitValues, 4> traits{};
  bool follows_number = false;
  for (const Title::Word& word : title.words) {
    const auto value = word.has_digit ? value_by_word.end() : value_by_word.find(title[word]);
    // A lone letter after a number is a unit, and one after an apostrophe or a hyphen is part of a word.
    const bool is_no_word =
        word.size() == 1 && (follows_number || title.edges[word.begin] != Title::Edge::space);
    if (value != value_by_word.end() && !is_no_word) {
      TraitValues& found = traits.at(static_cast<std::size_t>(trait_values.at(value->second).first));
      found = {found.all == 0 ? title[word] : found.first_word, found.all | 1U << value->second};
    }
    follows_number = word.has_digit;
  }
  return traits;
}

/// `Kettle 1.7 l red` and `Kettle 1.7 l white`
void note_traits(const Pair& pair, Clues& clues) {
  const auto [colour, audience, garment_size, accessory] = traits_of(pair.offer);
  const auto [own_colour, own_audience, own_size, own_accessory] = traits_of(pair.product);
  const auto compare = [&](Clue clue, const TraitValues& theirs, const TraitValues& own) {
    clues.note(clue, if_so(theirs.contradict(own)), theirs.first_word, own.first_word);
  };
  compare(Clue::other_colour, colour, own_colour);
  compare(Clue::other_fit, audience, own_audience);
  compare(Clue::other_fit, garment_size, own_size);
  clues.note(Clue::accessory, if_so(accessory.all > own_accessory.all));
}

/// A large count is known by its number alone: `174 nappies` are `174 pcs`.
bool has_bare_count_of(const WeighedTitle& title, const WeighedTitle& other) {
  return title.size.pieces() <= 1 && other.size.pieces() > 12 &&
         std::ranges::any_of(title.words, [&](const Word& word) {
           return parse_integer(title[word]) == other.size.pieces();
         });
}

void note_sizes(const Pair& pair, Clues& clues) {
  const auto& [offer, product, shared] = pair;
  clues.note(Clue::other_quantity,
             if_so(differ_in_pieces(offer.size, product.size) && !has_bare_count_of(offer, product) &&
                   !has_bare_count_of(product, offer)));
  clues.note(Clue::other_size, if_so(fit_of(offer.size, product.size) >= SizeFit::near));
}

/// A known brand of up to three words that the title names, and the other title lacks.
std::string_view own_brand_in(const WeighedTitle& title, const Alignment::Characters& shared) {
  for (std::size_t first = 0; first < title.words.size(); ++first) {
    for (std::size_t last = first; last < std::min(first + 3, title.words.size()); ++last) {
      const Word stretch{title.words[first].begin, title.words[last].end};
      if (title.index->is_brand(title[stretch]) && share_of(stretch, shared) < 0.5F) {
        return title[stretch];
      }
    }
  }
  return "";
}

void note_brands(const Pair& pair, Clues& clues) {
  if (const std::string_view theirs = own_brand_in(pair.offer, pair.shared.of_offer); !theirs.empty()) {
    clues.note(Clue::other_brand, if_so(!own_brand_in(pair.product, pair.shared.of_product).empty()), theirs);
  }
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

bool looks_like_a_code(std::string_view words) {
  return words.find(' ') == std::string::npos && std::ranges::any_of(words, is_digit) &&
         std::ranges::any_of(words, is_letter);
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
  note_sizes(pair, *this);
  note_brands(pair, *this);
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
    return meaning.weighing == WeightOrigin::set_to_ask && strength_of(meaning.clue) == 1;
  });
}

/// A code is written in capitals, and other words in quotes.
std::string Clues::quoted(std::string_view piece) const {
  const std::string words = (offer_->holds(piece) ? offer_ : product_)->words_around(piece);
  return looks_like_a_code(words) ? ascii_upper(words) : fmt::format("\"{}\"", words);
}

std::string Clues::overlap_in_words() const {
  constexpr std::size_t most_named = 6;
  const float of_offer = strength_of(Clue::offer_covered);
  const float of_product = strength_of(Clue::product_covered);
  std::vector<std::string_view> added;
  for (const Title::Word& word : offer_->words) {
    if (share_of(word, shared_in_offer_) < 1 && added.size() < most_named) {
      added.push_back((*offer_)[word]);
    }
  }
  if (of_product > 0.95F) {
    return added.empty()
               ? "The words are the same."
               : fmt::format("The offer has the product's title, and adds \"{}\".", fmt::join(added, " "));
  }
  return added.empty()               ? "The product has all the offer's words, and more."
         : of_offer + of_product > 1 ? "Many words agree."
                                     : "Few words agree.";
}

std::string Clues::in_words() const {
  constexpr float least_effect = 0.6F;
  std::string text = overlap_in_words();
  std::vector<std::string_view> said;  // Several clues share a sentence, which is said once.
  for (const ClueMeaning& meaning : clue_table()) {
    const auto& [strength, in_offer, in_other] = found_.at(static_cast<std::size_t>(meaning.clue));
    const bool is_size = meaning.clue == Clue::other_size;
    const std::string theirs = is_size ? to_string(offer_->size) : quoted(in_offer);
    const std::string other = is_size ? to_string(product_->size) : quoted(in_other);
    const bool has_code = looks_like_a_code(theirs) || looks_like_a_code(other);
    const std::string_view sentence =
        has_code ? meaning.sentence : meaning.without_code.value_or(meaning.sentence);
    const bool is_only_partly_shared =
        meaning.clue == Clue::shared_code &&
        run_together(offer_->words_around(in_offer)) != run_together(product_->words_around(in_other));
    if (!sentence.empty() && std::abs(meaning.weight * strength) >= least_effect && !is_only_partly_shared &&
        std::ranges::count(said, sentence) == 0) {
      said.push_back(sentence);
      text += " " + fmt::format(fmt::runtime(sentence), theirs, other);
    }
  }
  return text;
}

std::string_view accessory_word_in(const Title& title) {
  return traits_of(title).back().first_word;
}

}  // namespace pricefeed
