#include "match/colours.hpp"

#include <array>
#include <unordered_map>

#include "text/text.hpp"

namespace pricefeed {

Colours colours_in(const Title& title) {
  static const auto bit_by_word = [] {
    // Shops use the names on one line for one and the same article.
    constexpr auto colours = std::to_array<std::string_view>({
        "black zwart schwarz noir negro nero",
        "white wit weiss blanc blanco bianco",
        "grey gray silver steel graphite grijs zilver rvs grau silber edelstahl gris argent inox plata "
        "grigio argento",
        "red rood rot rouge rojo rosso",
        "blue blauw blau bleu azul",
        "green groen grun vert verde",
        "yellow geel gelb jaune amarillo giallo",
        "gold goud dore dorado oro",
        "pink roze rosa",
        "purple violet paars lila viola",
        "brown bruin braun marron marrone",
        "cream beige creme",
    });
    std::unordered_map<std::string_view, std::uint32_t> bits;
    for (std::size_t at = 0; at < colours.size(); ++at) {
      for (const std::string_view word : split(colours.at(at), " ")) {
        bits[word] = 1U << at;
      }
    }
    return bits;
  }();
  Colours found;
  for (const Title::Word& word : title.words) {
    if (const auto colour = word.has_digit ? bit_by_word.end() : bit_by_word.find(title[word]);
        colour != bit_by_word.end()) {
      found = {found.all == 0 ? title[word] : found.first_word, found.all | colour->second};
    }
  }
  return found;
}

}  // namespace pricefeed
