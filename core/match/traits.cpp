#include "match/traits.hpp"

#include <deque>
#include <unordered_map>

#include "language/languages.hpp"
#include "text/text.hpp"

namespace pricefeed {

namespace {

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

}  // namespace

Traits::Traits(const Title& title) {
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

  bool follows_number = false;
  for (const Title::Word& word : title.words) {
    const auto value = word.has_digit ? value_by_word.end() : value_by_word.find(title[word]);
    // A lone letter after a number is a unit, and one after an apostrophe or a hyphen is part of a word.
    const bool is_no_word =
        word.size() == 1 && (follows_number || title.edges[word.begin] != Title::Edge::space);
    if (value != value_by_word.end() && !is_no_word) {
      TraitValues& found = values_.at(static_cast<std::size_t>(trait_values.at(value->second).first));
      found = {found.all == 0 ? title[word] : found.first_word, found.all | 1U << value->second};
    }
    follows_number = word.has_digit;
  }
}

}  // namespace pricefeed
