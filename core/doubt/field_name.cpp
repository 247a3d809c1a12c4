#include "doubt/field_name.hpp"

#include <algorithm>
#include <array>
#include <span>

#include <re2/re2.h>

#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

// Each list has stems in lower case and without accents. A stem may stand anywhere in a name; an underscore
// stands for the start or end of a word.

constexpr std::string_view price_stems =
    "price pricing prijs prijzen preis prix precio prezzo preco _pret_ _pretul_ _cena _ceny_ _cijena "
    "_ar_ _ara_ fiyat pris_ _pris hinta _hind_ _kaina цена ціна стоимость τιμη tarif _pvp _vk_ harga";

constexpr std::string_view gross_stems =
    "gross brutto bruto _brut_ _ttc_ _tvac_ incl inkl _inc_ with_vat with_tax withvat withtax "
    "_price_vat_ _s_dph _sdph _z_vat _con_iva _com_iva ivato _cu_tva dahil _med_moms _m_moms _mit_mw "
    "_met_btw _с_ндс _з_пдв verollinen _afas_";

constexpr std::string_view net_stems =
    "_net_ netto _neto_ _netprice _ht_ _htva_ excl exkl _ex_ _exc_ _ekskl without _wo_ _no_vat "
    "_before_tax _bez_ _ohne_ zzgl zonder _sin_iva _sem_iva _senza_ esclusa imponibile _fara_ haric "
    "_utan_ _uden_ _без_ veroton χωρισ _plus_vat _plus_tax";

constexpr std::string_view retail_stems =
    "retail consum verkoop verkauf _vk_ selling _sell_ _pvp _vente_ _venta_ _venda_ vendita _public "
    "publico pubblico endkunde endpreis _b_2_c_ customer detal sprzeda prodejn _moc_ satis perakende "
    "fogyaszt розни роздріб продаж utpris myynti";

constexpr std::string_view sale_stems =
    "_sale_ _saleprice _sales_price special spezial actie aanbieding korting sonder angebot aktion "
    "rabat promo discount _offer_price _offerprice final _current_ _now_ _deal_ reduc reduz soldes "
    "_solde_ remise oferta rebaj descuento desconto offerta scont _akc _slev _zlav indirim kampan "
    "tilbud _rea_ _reapris tarjous _ale_ скид акци акці зниж προσφορ _jetzt _nu_voor _you_pay "
    "markdown _off_ saving kedvezmeny alennus εκπτωσ _popust _nuolaid";

constexpr std::string_view other_price_stems =
    "purchas _cost kosten wholesale supplier dealer _trade_ _b_2_b_ inkoop einkauf _ek_ haendler "
    "handler achat revient compra _coste _custo_ acquisto ingrosso zakup _hurt nakup _voc_ _alis_ "
    "_bayi maliyet inkop innkjop indkob _osto закуп _опт _unit_ _unitprice _per_ _ppu_ _base_ "
    "_baseprice grundpreis basispreis eenheid unitaire jednostk jednotk _rrp _msrp _map_ _srp_ _uvp_ "
    "_pvc_ _pvpr_ advies recommend suggest conseill consigliat recomend sugerow doporuc _list_ "
    "_listprice listino listenpreis catalog katalog piyasa _old _was_ former previous compare _orig "
    "regular normal standard _before_ pseudo streich _oude_ _van_ _alt_ _alter_ ancien _barre_ "
    "anterior _stara_ puvodn _eski_ стара ship deliver verzend versand _porto livraison envio "
    "spedizion dostaw wysylk doprav kargo frakt достав freight afhaal payment member _tier _bulk "
    "staffel _min_ _max_ minim maxim lowest _cpc_ _bid_ _cbid_ commission margin marge profit deposit "
    "_pfand statiegeld ecotax _fee_ installment subscription loyalty _kg_ kilo κιλο _liter _litre "
    "_litro _100_ einheit _merna_ _birim_ jamfor _vechi antigo bezna eredeti _rek_ _vejl _forpris "
    "_ovh_ suositus αρχικ _ррц_ najnizsz competitor konkurren _kostpris _kostprijs beszerz achizit "
    "αγορασ fornitore fournisseur proveedor leverancier lieferant _cogs_ _wrap accessor zubehor "
    "surcharge _addon";

constexpr std::string_view no_money_stems =
    "weight gewicht poids _peso _waga hmotnost agirlik _вес _gram _kg_ length width height depth "
    "lengte breedte hoogte lange breite hohe volume _size _maat _dimension _qty quantit menge aantal "
    "anzahl stock voorraad bestand _count_ _rank rating review _score position _sort _id_ _code_ "
    "_date _datum _time _days_ _from_ _to_ _until_ _start _end_ _year _sku_ _ean_ _gtin_ _type_ "
    "_group _label_ _sold_";

constexpr std::string_view tax_stems =
    "_vat _tax _btw _mwst _mw_st_ _u_st_ _ust_ _tva_ _iva_ _dph_ _kdv _moms _mva_ _alv_ _afa_ ндс пдв "
    "_gst_ φπα";

constexpr std::string_view minor_unit_stems =
    "_cent_ _cents_ _centamount _pence_ _pennies_ _minor_ divisor fraction_digits _kurus _grosz копе";

constexpr std::string_view currency_stems =
    "currenc _curr_ _cur_ valuta wahrung waehrung devise monnaie moneda divisa moeda walut _mena_ "
    "para_birim parabirim doviz penznem валют";

constexpr std::string_view code_stems =
    "_id_ sku code _kod codigo codice nummer number _nr_ artnr _no_ _ref артикул код symbol";

constexpr std::string_view title_stems =
    "title titel titre titulo titolo name naam _nom_ nombre _nome_ nazwa nazev nazov _nev_ _adi_ "
    "_namn _navn _nimi bezeichnung designation libelle omschrijving descri назва наименование";

constexpr std::string_view stock_stems =
    "stock _stok voorraad bestand lager _qty quantit menge aantal cantidad giacenza _ilosc _stan_ "
    "sklad mnozstv keszlet miktar _adet saldo inventory остат наличи количеств avail dispo verfugbar "
    "dostep";

constexpr std::string_view picture_stems =
    "image _img foto photo picture bild afbeelding resim obraz zdjec immagin";

constexpr std::string_view end_stems =
    "expir _until_ _till_ _valid_to_ _available_to_ _active_to_ _end_date_ _enddate_ _date_end_ _bis_ ablauf "
    "_tot_ einddatum verval jusqu _date_fin_ _hasta_ caducidad scadenza _wazne_do_ _platnost_do_ _bitis_";

constexpr std::string_view on_switch_stems =
    "_activ _actief _actif _ativo _attiv _aktiv _aktif _aktyw актив enable _visib _visiv zichtbaar "
    "sichtbar widoczn viditel lathato synlig gorunur видим publish _publie _publicad _pubblicat "
    "gepubliceerd veroffentlicht opublikow zverejn опублик _yayin _online_ _live_ _status _state_ "
    "_statut _estado_ _stato_ _stav_ _durum _allapot статус _display_ _show_ _tonen_ _anzeigen_ "
    "_listed_ saleable salable sellable purchasable orderable buyable bestelbaar bestellbar "
    "verkoopbaar _vendable _forsale_ _satista freigegeben _ligne_ ενεργ nakyvi _tila_ κατασταση";

constexpr std::string_view off_switch_stems =
    "disable _inactiv _inactief _inactif _inaktiv _inattiv deactiv deaktiv desactiv disattiv nieaktyw "
    "neaktiv неактив _pasif _hidden _hide_ invisib onzichtbaar unsichtbar verborgen versteckt "
    "ausgeblendet _masque _ocult _nascost _ukryt _skryt _gizli _rejtett скрыт _dold _deleted _removed "
    "verwijderd geloscht geloescht supprime eliminad eliminat usuniet smazan silindi удален "
    "discontinu descatalog _eol_ vervallen eingestellt wycofan _archiv gearchiveerd _draft _entwurf "
    "_brouillon _borrador _bozza _szkic _blocked geblokkeerd gesperrt unpublish _offline _expired "
    "_private_ _trash _suspended _paused piilotettu _luonnos _utgatt _udgaet _utgaaende _baja_ "
    "_exclude _delete_ _sold_ _verkauft _verkocht _vendu ausverkauft uitverkocht";

/// Words that may stand in a switch's name without changing what it switches.
constexpr std::string_view switch_fillers =
    "is ist in im at on op en for product produkt products item article artikel offer variant urun tw "
    "web webshop website shop store site catalog feed flag flags info update sale sales order 0 1 no "
    "yes de out";

std::vector<std::string> words_of(std::string_view name) {
  const auto is_upper = [](char c) { return c >= 'A' && c <= 'Z'; };
  name = shortened(name.substr(name.starts_with("g:") ? 2 : 0), 200);
  std::string spaced;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    const char before = at > 0 ? name[at - 1] : ' ';
    const bool ends_capitals =
        is_upper(before) && at + 1 < name.size() && is_letter(name[at + 1]) && !is_upper(name[at + 1]);
    if (is_digit(c) != is_digit(before) ||
        (is_upper(c) && ((is_letter(before) && !is_upper(before)) || ends_capitals))) {
      spaced += ' ';
    }
    spaced += is_letter(c) || is_digit(c) || (c & 0x80) != 0 ? c : ' ';
  }
  std::string plain = without_accents(spaced);
  static const RE2 dotless_i("ı");
  RE2::GlobalReplace(&plain, dotless_i, "i");
  const auto words = split(plain, " ");
  return {words.begin(), words.end()};
}

bool has_stem(std::span<const std::string> words, std::string_view stems) {
  const std::string text = fmt::format("_{}_", fmt::join(words, "_"));
  return std::ranges::any_of(split(stems, " "),
                             [&](std::string_view stem) { return text.find(stem) != std::string::npos; });
}

/// `aktiviert` is one of `aktiv`, and `aktivkohlefilter` is not.
bool is_inflection(const std::string& word, std::string_view stems) {
  constexpr std::size_t longest_ending = 5;
  return std::ranges::any_of(split(stems, " "), [&](std::string_view stem) {
    return width_of(word) <= width_of(stem) + longest_ending && has_stem({&word, 1}, stem);
  });
}

}  // namespace

FieldName::FieldName(std::string_view name) : words_(words_of(name)) {
  // In `param[@name='Status']`, `meta[key='Status']/value` and `meta[Status]`, only the label says anything.
  static const RE2 labelled(R"((?:\[@?\w+='([^']*)'\][^[]*|[a-z]\[([a-zA-Z_][^[]{3,})\])$)");
  if (std::string in_xml, in_json; RE2::PartialMatch(name, labelled, &in_xml, &in_json)) {
    words_ = words_of(in_xml + in_json);
  }
  constexpr std::array stems_by_hint{price_stems,      gross_stems,       net_stems,      retail_stems,
                                     sale_stems,       other_price_stems, no_money_stems, tax_stems,
                                     minor_unit_stems, currency_stems,    code_stems,     title_stems,
                                     stock_stems,      picture_stems,     end_stems};
  for (std::size_t hint = 0; hint < stems_by_hint.size(); ++hint) {
    hints_ |= has_stem(words_, stems_by_hint.at(hint)) ? 1U << hint : 0;
  }
}

bool FieldName::is_only(std::string_view stems) const {
  const auto fillers = split(switch_fillers, " ");
  const auto is_stem = [&](const std::string& word) { return is_inflection(word, stems); };
  return std::ranges::any_of(words_, is_stem) && std::ranges::all_of(words_, [&](const std::string& word) {
           return is_stem(word) || std::ranges::count(fillers, word) > 0;
         });
}

bool FieldName::is_on_switch() const {
  const std::string phrase = fmt::format("{}", fmt::join(words_, " "));
  return !is_off_switch() && (is_only(on_switch_stems) || phrase.ends_with("for sale") ||
                              phrase == "en vente" || phrase == "te koop");
}

bool FieldName::is_off_switch() const {
  return is_only(off_switch_stems) ||
         has_stem(words_, "_do_not_list_ _do_not_sell_ _do_not_export_ _not_for_sale_");
}

bool says_not_for_sale(std::string_view value) {
  const auto words = words_of(value);
  return (words.size() == 1 && is_inflection(words.front(), off_switch_stems) &&
          !has_stem(words, "ausverkauft uitverkocht")) ||
         has_stem(words, "_not_for_sale_ _end_of_life_");
}

bool says_for_sale(std::string_view value) {
  const auto words = words_of(value);
  return words.size() == 1 && !says_not_for_sale(value) &&
         (has_stem(words, on_switch_stems) || has_stem(words, "_ok_ _on_ _public_ _both_"));
}

bool says_without_vat(std::string_view text) {
  static const RE2 price_list("(?i)price[ -]?list|listino|catalog|katalog");
  std::string remark(shortened(text, 200));
  RE2::GlobalReplace(&remark, price_list, "price");
  const auto says_so = [&](const FieldName& phrase) {
    const bool is_about_prices = phrase.suggests(Hint::tax) || phrase.suggests(Hint::price);
    return !phrase.suggests(Hint::gross) && !phrase.suggests(Hint::other_price) &&
           ((is_about_prices && phrase.suggests(Hint::net)) ||
            (text.starts_with('+') && phrase.suggests(Hint::tax)) ||
            phrase.words() == std::vector<std::string>{"alv", "0"});  // As Finnish shops mark net prices.
  };
  // What follows the tax's name does not take it back, as in "excl. VAT and shipping".
  const FieldName whole(remark);
  std::span<const std::string> start = whole.words();
  while (!start.empty() && has_stem(start.first(start.size() - 1), tax_stems)) {
    start = start.first(start.size() - 1);
  }
  return says_so(whole) ||
         (!whole.suggests(Hint::gross) && says_so(FieldName(fmt::format("{}", fmt::join(start, " ")))));
}

bool names_gross_price(std::string_view name) {
  const FieldName meaning(name);
  return meaning.suggests(Hint::gross) && !meaning.suggests(Hint::net) &&
         !meaning.suggests(Hint::other_price);
}

bool may_name_the_price(const FieldName& name) {
  return name.suggests(Hint::price) && !name.suggests(Hint::other_price) && !name.suggests(Hint::no_money);
}

}  // namespace pricefeed
