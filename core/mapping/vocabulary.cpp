#include "mapping/vocabulary.hpp"

#include <initializer_list>
#include <map>
#include <string>

#include <re2/re2.h>

#include "mapping/amount.hpp"
#include "text/text.hpp"

namespace pricefeed {
namespace {

/// Only whole phrases count: `niet op voorraad` and `binnenkort op voorraad` both contain `op voorraad`.
class Phrases {
 public:
  /// Each meaning with its phrases, separated by commas.
  Phrases(std::initializer_list<std::pair<std::string_view, std::string_view>> meanings) {
    for (const auto& [meaning, phrases] : meanings) {
      for (const std::string_view phrase : split(phrases, ",")) {
        meanings_.emplace(key_of(phrase), meaning);
      }
    }
  }

  std::string_view meaning_of(std::string_view text) const {
    const auto found = meanings_.find(key_of(text));
    return found == meanings_.end() ? "" : found->second;
  }

 private:
  static std::string key_of(std::string_view text) {
    std::string key = folded(text);
    std::erase(key, '_');
    return key;
  }

  std::map<std::string, std::string_view> meanings_;
};

std::string_view without_schema_url(std::string_view text) {
  return text.starts_with("http") ? text.substr(text.rfind('/') + 1) : text;
}

}  // namespace

std::string_view availability_of(std::string_view text) {
  static const Phrases phrases{
      {"in_stock",
       "in stock, available, limited availability, low stock, true, yes, y, ja, j, oui, sí, si, "
       "op voorraad, voorradig, direct leverbaar, leverbaar, auf lager, lagernd, lieferbar, "
       "sofort lieferbar, verfügbar, sofort verfügbar, en stock, disponible, disponibile, limitata, "
       "em estoque, disponível, skladem, skladom, na sklade, dostępny, raktáron, készleten, în stoc, "
       "in stoc, i lager, på lager, varastossa, stokta, stokta var, в наличии, в наявності, "
       "є в наявності"},
      {"out_of_stock",
       "out of stock, not in stock, sold out, unavailable, not available, no longer available, "
       "not available for purchase, discontinued, false, no, n, nee, nein, non, niet op voorraad, "
       "niet voorradig, niet leverbaar, niet meer leverbaar, tijdelijk niet leverbaar, uitverkocht, "
       "tijdelijk uitverkocht, nicht auf lager, nicht lagernd, nicht lieferbar, nicht mehr lieferbar, "
       "nicht verfügbar, nicht mehr verfügbar, ausverkauft, rupture de stock, en rupture de stock, "
       "épuisé, indisponible, agotado, no disponible, sin stock, esaurito, non disponibile, esgotado, "
       "indisponível, vyprodáno, vypredané, není skladem, niedostępny, nincs raktáron, elfogyott, "
       "stoc epuizat, slut i lager, ikke på lager, udsolgt, utsolgt, stokta yok, tükendi, нет, "
       "нет в наличии, немає, немає в наявності"},
      {"preorder",
       "preorder, presale, voorbestelling, vorbestellung, vorbestellbar, précommande, preventa, "
       "preordine, przedsprzedaż, předobjednávka"},
      {"backorder",
       "backorder, on backorder, available for order, in nabestelling, op bestelling, nachbestellt, "
       "sur commande, in arrivo, na zamówienie, na objednávku, rendelésre, под заказ, під замовлення"},
  };
  // "Auf Lager, Lieferzeit 2-4 Werktage": the first clause says it.
  const std::string_view clause =
      without_schema_url(text).substr(0, without_schema_url(text).find_first_of(",;(.!"));
  if (const auto meaning = phrases.meaning_of(clause); !meaning.empty()) {
    return meaning;
  }
  const auto count = parse_amount(text);
  if (!count || !(count->after.empty() || count->after == "+")) {
    return "";
  }
  if (count->before.empty() || count->before == ">") {
    return count->value.e4 > 0 || !count->before.empty() ? "in_stock" : "out_of_stock";
  }
  return count->before == "-" ? "out_of_stock" : "";
}

std::string_view condition_of(std::string_view text) {
  static const Phrases phrases{
      {"new", "new, new condition, nieuw, neu, neuf, nuevo, nuovo, nowy, nové, ny"},
      {"used",
       "used, used condition, second hand, gebruikt, tweedehands, gebraucht, occasion, usado, usato, "
       "używany, bazar, bazaar"},
      {"refurbished",
       "refurbished, refurbished condition, renewed, generalüberholt, reconditionné, reacondicionado"},
  };
  return phrases.meaning_of(without_schema_url(text));
}

std::string_view truth_of(std::string_view text) {
  static const Phrases phrases{
      {"true",
       "true, yes, y, 1, ja, j, waar, wahr, oui, vrai, sí, si, sì, sim, verdadero, vero, tak, ano, "
       "áno, igen, da, evet, kyllä, sant, да, так"},
      {"false",
       "false, no, n, 0, nee, nein, onwaar, falsch, non, faux, não, falso, nie, ne, nem, nu, hayır, "
       "hayir, ei, nej, nei, нет, ні"}};
  return text.starts_with('-') ? "" : phrases.meaning_of(text);
}

bool means_total(std::string_view text) {
  static const Phrases phrases{
      {"total",
       "total, totals, subtotal, grand total, sum, totaal, eindtotaal, summe, gesamt, gesamtsumme, "
       "gesamtergebnis, zwischensumme, subtotaal, totale, total général, totalt, summa, suma, razem, celkem, "
       "spolu, összesen, "
       "toplam, yhteensä, итого, всего"}};
  const auto is_total = [](std::string_view phrase) { return !phrases.meaning_of(phrase).empty(); };
  // Such as "Subtotal Kitchen" and "Garden Total". With a digit it may be an article, as "Total 5W30" is.
  const bool has_words = text.find(' ') != std::string_view::npos && std::ranges::none_of(text, is_digit);
  return is_total(text.substr(0, text.find(':'))) ||
         (has_words &&
          (is_total(text.substr(0, text.find(' '))) || is_total(text.substr(text.rfind(' ') + 1))));
}

bool means_free(std::string_view text) {
  static const Phrases phrases{
      {"free",
       "free, free shipping, gratis, gratis verzending, kostenlos, versandkostenfrei, gratuit, zdarma, "
       "gratuita, gratuito, ingyenes, ücretsiz"}};
  return !phrases.meaning_of(text).empty();
}

bool means_pickup(std::string_view service) {
  static const RE2 pickup(
      R"((?i)pick[ _-]?up|collect|parcel ?(shop|locker)|locker|afha[al]|opha[al]|abhol|packstation|paketshop|retrait|)"
      R"(relais|recogida|ritiro|odbi[oó]r|paczkomat|odb[eě]r|v[yý]dejn|[aá]tv[eé]tel|h[aä]mt|afhent|ombud|nouto|самовывоз)");
  return !service.empty() && RE2::PartialMatch(service, pickup);
}

}  // namespace pricefeed
