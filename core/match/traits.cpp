#include "match/traits.hpp"

#include <unordered_map>

#include "text/text.hpp"

namespace pricefeed {

namespace {

/// Shops use the words on one line for one and the same article.
constexpr auto words_by_value = std::to_array<std::pair<Trait, std::string_view>>({
    {Trait::colour, "black zwart schwarz noir negro nero"},
    {Trait::colour, "white wit weiss blanc blanco bianco"},
    {Trait::colour,
     "grey gray silver steel graphite grijs zilver rvs grau silber edelstahl gris argent inox plata grigio "
     "argento"},
    {Trait::colour, "red rood rot rouge rojo rosso"},
    {Trait::colour, "blue blauw blau bleu azul"},
    {Trait::colour, "green groen grun vert verde"},
    {Trait::colour, "yellow geel gelb jaune amarillo giallo"},
    {Trait::colour, "gold goud dore dorado oro"},
    {Trait::colour, "pink roze rosa"},
    {Trait::colour, "purple violet paars lila viola"},
    {Trait::colour, "brown bruin braun marron marrone"},
    {Trait::colour, "cream beige creme"},
    {Trait::audience, "men mens heren herren homme hommes hombre uomo"},
    {Trait::audience, "women womens ladies dames damen femme femmes mujer donna"},
    {Trait::audience, "kids boys girls kinder kinderen jongens meisjes enfant enfants ninos bambini"},
    {Trait::garment_size, "xs"},
    {Trait::garment_size, "s"},
    {Trait::garment_size, "m"},
    {Trait::garment_size, "l"},
    {Trait::garment_size, "xl"},
    {Trait::garment_size, "xxl"},
    {Trait::accessory,
     "hoes hoesje hulle schutzhulle coque housse funda custodia screenprotector panzerglas schutzfolie "
     "schutzglas "
     "earpads ohrpolster oorkussens ersatzteil zubehor accessoire"},
});

}  // namespace

Traits::Traits(const Title& title) {
  static const auto value_by_word = [] {
    std::unordered_map<std::string_view, std::size_t> values;
    for (std::size_t at = 0; at < words_by_value.size(); ++at) {
      for (const std::string_view word : split(words_by_value.at(at).second, " ")) {
        values[word] = at;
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
      TraitValues& found = values_.at(static_cast<std::size_t>(words_by_value.at(value->second).first));
      found = {found.all == 0 ? title[word] : found.first_word, found.all | 1U << value->second};
    }
    follows_number = word.has_digit;
  }
}

}  // namespace pricefeed
