#include <functional>

#include <catch2/catch.hpp>
#include <fmt/format.h>

#include "installation.hpp"

namespace pricefeed {
namespace {

using Cell = std::function<std::string(int row, double price)>;

/// Twelve offers with a price each, and one more column.
std::string feed_with(std::string_view column, const Cell& cell) {
  std::string feed = fmt::format("id;title;price;{}\n", column);
  for (int row = 0; row < 12; ++row) {
    const double price = 9.95 + 7 * row;
    feed += fmt::format("A{0};Mug {0};{1:.2f};{2}\n", row, price, cell(row, price));
  }
  return feed;
}

Cell times(double factor, int every = 1) {
  return [=](int row, double price) { return row % every == 0 ? fmt::format("{:.2f}", price * factor) : ""; };
}

/// The first value in two rows, and the second in all others.
Cell twice(const std::string& rare, const std::string& usual) {
  return [=](int row, double) { return row < 2 ? rare : usual; };
}

/// What its first import is held for: each doubt's topic, and any other reason's code.
std::string topics_of(const std::string& feed, std::string_view settings = "") {
  Installation site(fmt::format("guards.max_unmatched_percent = 100\n{}", settings));
  site.deliver("acme", feed);
  std::vector<std::string> topics;
  for (const Reason& reason : site.import("acme").reasons) {
    topics.emplace_back(reason.topic.empty() ? name_of(reason.code) : reason.topic);
  }
  return fmt::format("{}", fmt::join(topics, " "));
}

TEST_CASE("a column is a doubt when its name or its values say that it could be the real price") {
  const auto [column, cell] = GENERATE(table<std::string, Cell>({
      {"price_incl_tax", times(1.21)},
      {"Bruttobetrag", times(1.19)},
      {"montantTTC", times(1.2)},
      {"vk2", times(1.21)},
      {"kolom 7", times(1.09)},
      {"kwota z VAT", times(1.23)},
      {"KDV Dahil Tutar", times(1.2)},
      {"retail_price", times(2.4)},
      {"PVP", times(1.7)},
      {"Розничная цена", times(1.5)},
      {"hinnasto", times(1.8)},
      {"special_price", times(0.8, 12)},
      {"prijs_in_actieweek", times(0.8, 3)},
      {"final_price", times(0.9)},
      {"AKČNÍ CENA 2", times(0.5, 4)},
      {"İndirimli Tutar", times(0.7, 2)},
      {"tarjoushinta_web", times(0.7, 5)},
      {"soodus", times(0.75, 3)},
      {"price2", times(0.9)},
      {"kedvezmény", twice("10%", "0")},
      {"maksa", [](int, double price) { return fmt::format("{:.2f}", price - 2); }},
      {"discount", twice("15", "0")},
      {"sale_unit_price", times(0.8, 3)},
      {"promo", times(1 / 1.21, 4)},
  }));
  CHECK(topics_of(feed_with(column, cell)) == "price:" + column);
  CHECK(topics_of(feed_with(column, cell), fmt::format("feed.ignore = ['{}']", column)).empty());
}

TEST_CASE("a column is a doubt when it could turn offers off") {
  const auto [column, cell] = GENERATE(table<std::string, Cell>({
      {"active", twice("0", "1")},
      {"isEnabled", twice("false", "true")},
      {"zichtbaar", twice("nee", "ja")},
      {"Aktywny", twice("nie", "tak")},
      {"Durum", twice("Pasif", "Aktif")},
      {"status", twice("2", "1")},
      {"published", twice("0", "0")},
      {"deleted", twice("1", "0")},
      {"hidden", twice("x", "")},
      {"deleted_at", twice("2026-05-01", "")},
      {"lifecycle", twice("Discontinued", "Current")},
      {"for_sale", twice("N", "Y")},
      {"Активен", twice("нет", "да")},
      {"show_in_shop", twice("0", "1")},
      {"en_ligne", twice("0", "1")},
      {"action", twice("delete", "update")},
      {"näkyvissä", twice("ei", "kyllä")},
      {"available_until", twice("2020-01-31", "2099-01-31")},
      {"g:expiration_date", twice("2020-01-31T12:00:00Z", "")},
  }));
  CHECK(topics_of(feed_with(column, cell)) == "switch:" + column);
}

TEST_CASE("harmless columns raise no doubt") {
  const auto [column, cell] = GENERATE(table<std::string, Cell>({
      {"purchase_price", times(0.6)},
      {"EK-Preis", times(0.6, 2)},
      {"unit_price", times(2)},
      {"Grundpreis", times(1.21)},
      {"rrp", times(1.2)},
      {"adviesprijs", times(1.5)},
      {"prix conseillé", times(1.5)},
      {"weight", times(0.5, 3)},
      {"gross_weight", times(1.1)},
      {"price_excl_vat", times(1 / 1.21)},
      {"netto", times(1 / 1.19)},
      {"vat", twice("9", "21")},
      {"vat_amount", times(0.21 / 1.21)},
      {"final_price", times(1)},
      {"special_price", twice("0.00", "")},
      {"featured", twice("1", "0")},
      {"on_sale", twice("1", "0")},
      {"active", twice("1", "1")},
      {"status", twice("new", "used")},
      {"deleted", twice("0", "0")},
      {"Attribute 1 visible", twice("0", "1")},
      {"tax_status", twice("none", "taxable")},
      {"size", twice("12", "40")},
      {"language", twice("fr", "fr")},
      {"shipping_incl_vat", twice("4.95", "6.95")},
      {"sales", twice("5", "120")},
      {"published", twice("2019", "2021")},
      {"display", twice("OLED", "none")},
      {"Aktivkohlefilter", twice("nein", "ja")},
      {"prix_au_kilo", times(4)},
      {"běžná_cena", times(1.3, 2)},
      {"Preiseinheit", twice("1", "1")},
      {"unit_pricing_base_measure", twice("100 g", "1 kg")},
      {"sold", twice("0", "17")},
      {"display_order", twice("0", "3")},
      {"retail_code", twice("12", "15")},
      {"kostpris", times(0.6, 2)},
      {"colour", twice("Draft Grey", "Red")},
      {"moneda", twice("EUR", "EUR")},
      {"available_until", twice("2098-01-31", "2099-01-31")},
      {"promo_until", twice("2020-01-31", "")},
      {"purchase_currency", twice("USD", "USD")},
  }));
  INFO(column);
  CHECK(topics_of(feed_with(column, cell)).empty());
}

TEST_CASE("the feed as a whole can be in doubt, until a setting settles it") {
  const auto [feed, topic, setting] = GENERATE(table<std::string, std::string, std::string>({
      {R"(<a><p><id>A</id><price vat_included="false">100.00</price></p></a>)", "net:price",
       "fields.price = 'price'"},
      {R"(<a><p><id>A</id><price type="netto">100.00</price></p></a>)", "net:price",
       "fields.price = 'price'"},
      {R"({"prices_include_tax": false, "items": [{"id": 1, "price": 9.5}]})", "net:price",
       "fields.price = 'price'"},
      {"id,price,vat\nA,10.00,2.10\nB,30.00,6.30\n", "net:price",
       "fields.price = { from = 'price', multiply = 1.21 }"},
      {"id,price\nA,16.49\nB,8.22\nC,41.28\nD,24.75\nE,12.36\nF,82.64\n", "net:price",
       "fields.price = 'price'"},
      {"id,price\nA,1995\nB,495\nC,12900\n", "cents:price",
       "fields.price = { from = 'price', multiply = 0.01 }"},
      {"id,price\nA,119\nB,45\nC,249\nD,699\n", "cents:price", "fields.price = 'price'"},
      {"id,price,note\nA,10.00,alv 0%\n", "net:price", "fields.price = 'price'"},
      {"id,price,url\nA,9.90,https://shop.example/a?currency=USD\n", "currency:EUR or USD",
       "currency = 'USD'"},
      {"id,price,unit\nA,29.90,zł\n", "currency:unit", "fields.currency = 'unit'"},
      {R"({"pagina": "1/5", "items": [{"id": 1, "price": 9.5}]})", "pages:", "feed.ignore = ['pagina']"},
      {R"({"discount_percent": 20, "items": [{"id": 1, "price": 9.5}]})", "price:discount_percent",
       "feed.ignore = ['discount_percent']"},
      {"Alle Preise netto\nid,price\nA,10.00\n", "net:price", "fields.price = 'price'"},
      {"id,price,note\nA,10.00,zzgl. MwSt.\n", "net:price", "fields.price = 'price'"},
      {"Prices in GBP\nid,price\nA,10.00\n", "currency:EUR or GBP", "currency = 'GBP'"},
      {"id,customer_group,price\nA,dealer,8.00\nA,retail,12.00\n", "kinds:customer_group",
       "filter = { source = 'customer_group', equals = 'retail' }"},
      {R"(<a><item><id>B</id><price>5</price></item><item><id>A</id><price type="a">9</price><price type="b">8</price></item></a>)",
       "kinds:price/@type", "fields.price = 'price[1]'"},
      {R"({"links": [{"rel": "next"}], "items": [{"id": 1, "price": 9.5}]})",
       "pages:", "feed.ignore = ['links/rel/next']"},
      {R"({"limit": 1, "items": [{"id": 1, "price": 9.5}]})", "pages:", "feed.ignore = ['limit']"},
      {"<a><item><id>A</id><price>5</price><deleted/></item><item><id>B</id><price>5</price></item></a>",
       "switch:deleted", "filter = { source = 'boolean(deleted)', equals = 'false' }"},
      {R"({"a": [{"id": 1, "price": 9.5}], "outlet": [{"artnr": "Z1", "bedrag": "5.00"}]})", "list:outlet",
       "feed.record = 'a'"},
      {R"([{"id": 1, "price": "19.95", "price_html": "<b>&#36;</b>19.95"}])", "currency:EUR or USD",
       "currency = 'MXN'"},
      {R"([{"id": 1, "price": 1495}])", "cents:price", "fields.price = 'price'"},
      {R"([{"id": 1, "price": 250, "price_text": "€2.50"}])", "cents:price",
       "fields.price = { from = 'price', multiply = 0.01 }"},
      {"id,price,url\nA,29.90,https://shop.example.pl/a\n", "currency:EUR or PLN", "currency = 'PLN'"},
      {"id,price,waluta_ceny\nA,29.90,zł\n", "currency:waluta_ceny", "fields.currency = 'waluta_ceny'"},
      {"id;price;Preiseinheit\nA;412,00;100\nB;18,90;1\n", "unit:Preiseinheit",
       "feed.ignore = ['Preiseinheit']"},
      {"id,price,Staffel\nA,7.20,100\nA,9.95,1\n", "kinds:Staffel", "fields.price_from_quantity = 'Staffel'"},
      {"id,price,Einheit\nA,7.20,100 Stk\n", "unit:Einheit", "feed.ignore = ['Einheit']"},
      {"product_id,variant_id,price\nA,1,7.20\nB,1,7.20\n", "ids:variant_id",
       "fields.id = { from = ['product_id', 'variant_id'], join = '-' }"},
      {"Prices in US dollars\nid,price\nA,7.20\n", "currency:EUR or USD", "currency = 'USD'"},
      {"id;Price €;Sale price £\nA;7.20;6.20\n", "price:Sale price £", "feed.ignore = ['Sale price £']"},
      {R"([{"id": 1, "price": "100.00", "price_html": "<b>100.00</b> excl. VAT"}])", "net:price",
       "fields.price = 'price'"},
      {"id,price,basis\nA,41.20,per 1000\n", "unit:basis", "feed.ignore = ['basis']"},
      {"id,price,qty\nA,7.20,100\nA,9.95,1\n", "kinds:qty", "filter = { source = 'qty', equals = 1 }"},
      {"id,price,currency\nA,499000,HUF\nB,1299000,HUF\nC,2599000,HUF\n", "cents:price",
       "fields.price = 'price'"},
      {"id,price,sale_price,promo_inizio\nA,9.90,7.90,2099-01-01\n", "dates:promo_inizio",
       "fields.sale_start = 'promo_inizio'"},
      {"id,Price $\nA,9.90\n", "currency:EUR or USD", "currency = 'CAD'"},
      {R"([{"id": 1, "price": "10.00", "price_html": "<del>14.52</del> <ins><b>&euro;</b>12.10</ins>"}])",
       "net:price", "fields.add_vat_percent = { value = 21 }"},
      {"<prestashop><product><id>1</id><price>9.90</price></product></prestashop>", "net:price",
       "fields.add_vat_percent = { value = 20 }"},
      {"Product ID;Price tax included;Price tax excluded;Ecotax\n1;120;100;2\n", "surcharge:Ecotax",
       "fields.price_surcharge = ''"},
      {R"(<offers><o id="A" price="99.00"/></offers>)", "currency:PLN or EUR", "currency = 'PLN'"},
      {R"({"page": 1, "pages": 3, "items": [{"id": 1, "price": 9.5}]})", "pages:", "feed.ignore = ['pages']"},
      {R"({"items": [{"id": 1, "price": 9.5}], "meta": {"totalCount": 40}})",
       "pages:", "feed.ignore = ['meta/totalCount']"},
      {R"(<feed><link rel="next" href="?p=2"/><entry><id>1</id><price>9.5</price></entry></feed>)",
       "pages:", "feed.ignore = ['feed/link/next']"},
      {"<a><tv><id>1</id><price>9.5</price></tv><tv><id>2</id><price>9.5</price></tv><pc><id>3</id><price>5</"
       "price></pc></a>",
       "list:a/pc", "feed.record = 'tv'"},
      {R"({"a": [{"id": 1, "price": 9.5}], "deleted_items": [{"id": 2, "price": 9.5}]})",
       "list:deleted_items", "feed.record = 'a'"},
      {R"({"products": [{"id": 1, "price": 9.5, "variants": [{"id": 2, "price": 12.5}]}]})",
       "variants:variants.price", "feed.record = 'products.variants'"},
  }));
  INFO(feed);
  CHECK(topics_of(feed) == topic);
  CHECK(topics_of(feed, setting).empty());
}

TEST_CASE("a whole feed with ordinary prices is in no doubt") {
  const std::string feed = GENERATE(
      R"({"total": 2, "page": 1, "pages": 1, "next": null, "items": [{"id": 1, "price": 9.5}, {"id": 2, "price": 5}]})",
      "<a><shipping><method><id>1</id><price>4.95</price></method></shipping><item><id>1</id><price>9.5</"
      "price></item></a>",
      "id,price\nA,1299\nB,25\nC,499\nD,80\n", "id,price\nA,1995 SEK\nB,495 SEK\nC,12900 SEK\n",
      "id,price,url\nA,29.90,https://shop.example.de/a\n",
      "id,price,url\nA,29.90 EUR,https://shop.example.pl/a\n");
  INFO(feed);
  CHECK(topics_of(feed).empty());
}

}  // namespace

}  // namespace pricefeed
