import json
import re

import pytest

from world import ROOT, codes, verdict

EAN, URL, IMAGE = "4006381333931", "https://s.example/a", "https://s.example/a.jpg"
USUAL = {"id": "7", "title": "Kettle", "brand": "Brio", "gtin": EAN, "mpn": "K1", "price": "19.95", "shipping": "4.95",
         "url": URL}
FIELDS = re.findall(r'"([a-z_.]+)"', (ROOT / "core/feed/mapping/field.hpp").read_text())
BARE = dict.fromkeys(["brand", "gtin", "mpn", "shipping", "url"])


def table(separator=",", **cells):
    return "".join(separator.join(row) + "\n" for row in (cells, cells.values())).replace("__", " ")


def element(path, **children):
    text = "".join(f"<{name}>{value}</{name}>" for name, value in children.items())
    for name in reversed(path.split("/")):
        text = f"<{name}>{text}</{name.split()[0]}>"
    return text


HEUREKA = dict(ITEM_ID="7", PRODUCTNAME="Kettle", MANUFACTURER="Brio", EAN=EAN, PRODUCTNO="K1", PRICE="16,49",
               PRICE_VAT="19,95", URL=URL, DELIVERY_DATE="0",
               DELIVERY="<DELIVERY_PRICE>9</DELIVERY_PRICE></DELIVERY><DELIVERY><DELIVERY_PRICE>4,95</DELIVERY_PRICE>")
GOOGLE = dict(id="7", title="Kettle", brand="Brio", gtin=EAN, mpn="K1", price="19.95 EUR", link=URL, image_link=IMAGE,
              shipping="NL:::4.95 EUR;BE:::6.95 EUR")

FEEDS = [
    ("plain", element("a/b", id="7", name="Kettle", brand="Brio", ean=EAN, mpn="K1", price="19.95", shipping="4.95",
                      url=URL), {}),
    ("google", table(**GOOGLE), {"image": IMAGE}),
    ("meta", table(**GOOGLE, quantity_to_sell_on_facebook="3"), {"stock": 3}),
    ("prisjakt", table(**GOOGLE, prisjakt_id="1", member_price="1.00 EUR"), {}),
    ("kieskeurig", table(";", id="7", productgroep="Pots", merk="Brio", type="Kettle", ean_code=EAN, partnumber="K1",
                         prijs="19,95", verzendkosten="4,95", afhaalkosten="0", deeplink=URL), {"category": "Pots"}),
    ("beslist", element("products/product", unique_code="7", title="Kettle", brand="Brio", EAN=EAN, SKU="K1",
                        price="19.95", old_price="25", delivery_charges="4.95", product_url=URL),
     {"regular_price": "25.00"}),
    ("beslist", table(";", Winkelproductcode="7", Titel="Kettle", Merk="Brio", EAN=EAN, Artikelcodefabrikant="K1",
                      Prijs="19,95 EUR", Portokosten="4,95", Deeplink=URL, Categorie="Home", Subcategorie="Pots"),
     {"category": "Home > Pots"}),
    ("tweakers", element("products/product", Product_Name="Kettle", Product_Brand="Brio", Product_Ean=EAN, SKU_Code="K1",
                         Product_Price="19.95", Delivery_Costs="4.95", Deeplink=URL, Product_in_stock="2"),
     {"id": "K1", "stock": 2}),
    ("tweakers", table(Naam="Kettle", EAN__code=EAN, SKU__Code="K1", Prijs="19.95", Verzendkosten="4.95", Deeplink=URL),
     {"id": "K1", "brand": None}),
    ("idealo", table(sku="7", title="Kettle", brand="Brio", eans=EAN, hans="K1", price="19.95", basePrice="1 €/kg",
                     deliveryCosts_dhl="6.00", deliveryCosts_post="4.95", url=URL, imageUrls=f"{IMAGE};{URL}",
                     used="false"), {"image": IMAGE, "condition": "new"}),
    ("idealo", table("\t", article_id="7", name="Kettle", producer="Brio", ean=EAN, price="19,95", deeplink=URL,
                     availability="2-4 Tage", itemsInStock="5"),
     {"mpn": None, "shipping": None, "delivery_time": "2-4 Tage", "availability": "in_stock"}),
    ("billiger", table(aid="7", name="Kettle", brand="Brio", ean=EAN, mpnr="K1", price="19.95", dlv_cost="4.95",
                       dlv_cost_AT="9.95", link=URL, images=f"{IMAGE};{URL}", shop_cat="Pots"), {"image": IMAGE}),
    ("geizhals", table(";", Produktcode="7", Produktbezeichnung="Kettle", Herstellername="Brio", EAN=EAN, Preis="19.95",
                       Herstellernummer="K1", Versand__DE__Vorkasse="4.95", Versand__AT__Vorkasse="9.95", Deeplink=URL,
                       Verfügbarkeit="Auf Lager, Lieferzeit 2-4 Werktage"), {"availability": "in_stock"}),
    ("heureka", element("SHOP/SHOPITEM", **HEUREKA), {"currency": "CZK", "availability": "in_stock"}),
    ("zbozi", element("SHOP/SHOPITEM", **HEUREKA).replace("<SHOP>", '<SHOP xmlns="http://www.zbozi.cz/ns/offer/1.0">'),
     {"currency": "CZK"}),
    ("ceneo", f'<offers><group><o id="7" url="{URL}" price="19.95" avail="3"><name>Kettle</name><cat>Pots</cat><attrs>'
              f'<a name="Producent">Brio</a><a name="EAN">{EAN}</a><a name="Kod producenta">K1</a></attrs></o>'
              "</group></offers>", {"currency": "PLN", "shipping": None, "delivery_time": "3 days"}),
    ("yandex", '<yml_catalog><shop><categories><category id="1">Pots</category></categories><delivery-options>'
               '<option cost="9"/><option cost="4.95"/></delivery-options>'
               + element('offers/offer id="7" available="false"', typePrefix="Kettle", vendor="Brio", model="1",
                         vendorCode="K1", barcode=EAN, price="19.95", currencyId="RUR", categoryId="1", url=URL)
               + "</shop></yml_catalog>",
     {"title": "Kettle Brio 1", "currency": "RUB", "category": "Pots", "availability": "backorder"}),
    ("skroutz", element("mywebstore/products/product", UniqueID="7", name="Kettle", manufacturer="Brio", ean=EAN, mpn="K1",
                        price="19.95", shippingcosts="4.95", link=URL, instock="N", availability="1 to 3 days"),
     {"availability": "out_of_stock", "delivery_time": "1 to 3 days"}),
    ("pricerunner", element("products/product", ProductId="7", ProductName="Kettle", Brand="Brio", Ean=EAN, Msku="K1",
                            Price="19.95", ShippingCost="4.95", Url=URL, StockStatus="Preorder"),
     {"availability": "preorder"}),
    ("kelkoo", table(offer_id="7", title="Kettle", brand="Brio", ean=EAN, mpn="K1", price="19.95", price_no_rebate="25",
                     delivery_cost="4.95", product_url=URL, availability="1"),
     {"regular_price": "25.00", "availability": "in_stock"}),
    ("awin", table(aw_product_id="99", merchant_product_id="7", product_name="Kettle", brand_name="Brio", ean=EAN,
                   mpn="K1", search_price="19.95", base_price="1", delivery_cost="4.95", merchant_deep_link=URL), {}),
    ("tradetracker", element("products/product", productID="7", name="Kettle", price="19.95", productURL=URL,
                             additional="".join(f'<field name="{name}">{value}</field>' for name, value in dict(
                                 brand="Brio", EAN=EAN, SKU="K1", deliveryCosts="4.95", stock="Niet op voorraad").items())),
     {"availability": "out_of_stock"}),
    ("daisycon", table(sku="7", title="Kettle", brand="Brio", ean=EAN, partnumber="K1", price="19.95", link=URL,
                       price_shipping="4.95", delivery_time="2", in_stock="true"), {"delivery_time": "2 days"}),
    ("shopify", table(Handle="k", Title="Kettle", Vendor="Brio", Type="Pots", Option1__Value="Default Title",
                      Variant__SKU="7", Variant__Price="19.95", Variant__Barcode=f"'{EAN}", Variant__Inventory__Qty="0"),
     {"mpn": None, "shipping": None, "url": None, "category": "Pots", "availability": None}),
    ("woocommerce", table(ID="7", Type="simple", SKU="x", Name="Kettle", Brands="Brio", Regular__price="25",
                          Sale__price="19.95"),
     {"gtin": None, "mpn": None, "shipping": None, "url": None, "regular_price": "25.00", "category": None}),
    ("heureka-sk", element("SHOP/SHOPITEM", **HEUREKA).replace("<SHOP>",
                                                               '<SHOP xmlns="http://www.heureka.sk/ns/offer/1.0">'),
     {"currency": "EUR"}),
    ("daisycon-nested", element("datafeed/product", update_info="<status>active</status>", product_info=element(
        "x", sku="7", title="Kettle", brand="Brio", ean=EAN, model="K1", price="19.95", price_shipping="4.95",
        link=URL)[3:-4]),
     {}),
    ("tradetracker", element('products/product ID="7"', campaignID="1", name="Kettle", price="19.95", URL=URL,
                             properties="".join(element(f'property name="{name}"', value=value) for name, value in dict(
                                 brand="Brio", EAN=EAN, MPN="K1", deliveryCosts="4.95", fromPrice="25").items())),
     {"regular_price": "25.00"}),
    ("trovaprezzi", element("Products/Offer", Code="7", Name="Kettle", Brand="Brio", EanCode=EAN, PartNumber="K1",
                            Price="19.95",
                            ShippingCost="4.95", Link=URL, Stock="non disponibile"), {"availability": "out_of_stock"}),
    ("trovaprezzi", table("|", Nome="Kettle", Marca="Brio", Prezzo__Vendita="19.95", Codice__Interno="7", Link__Offerta=URL,
                          Spese__di__Spedizione="4.95", Codice__Produttore="K1", Codice__EAN=EAN), {}),
    ("hotline", element("price/items/item", id="7", name="Kettle", vendor="Brio", barcode=EAN, code="K1", priceRUAH="19.95",
                        priceRUSD="0.50", shipping="2", url=URL, stock="Під замовлення"),
     {"currency": "UAH", "shipping": None, "availability": "backorder"}),
    ("arukereso", element("products/product", identifier="7", name="Kettle", manufacturer="Brio", ean_code=EAN,
                          ProductNumber="K1", price="19.95", net_price="15.71", delivery_cost="4.95", product_url=URL),
     {"currency": "HUF"}),
    ("akakce", element("products/product", sku="7", name="Kettle", productBrand="Brio", barcode=EAN, price="19.95",
                       shipPrice="4,95", dayOfDelivery="2", quantity="0", url=URL),
     {"mpn": None, "currency": "TRY", "availability": "out_of_stock"}),
    ("magento", table(sku="7", store_view_code="", product_type="simple", name="Kettle", product_online="1",
                      price="25.000000",
                      special_price="19.950000", special_price_from_date="1/13/20", qty="3.0000")
     + "7,de,simple,Kocher,1,1,,,\n8,,simple,Off,2,1,,,\n",
     {**BARE, "regular_price": "25.00", "stock": 3, "category": None}),
    ("prestashop", "Product ID;Name;Price (tax excl.);Price (tax incl.);Quantity\n7;Kettle;16.49;19.95;3\n",
     {**BARE, "stock": 3}),
    ("shoptet", element('SHOP/SHOPITEM id="1"', NAME="Kettle", CODE="7", VISIBILITY="visible", PRICE_VAT="25",
                        ACTION_PRICE="19.95",
                        STOCK="<AMOUNT>3</AMOUNT>"), {**BARE, "currency": "CZK", "stock": 3}),
    ("shopify-csv", table(Title="Kettle", URL__handle="k", Status="active", SKU="7", Price="19.95", Compare_at__price="25")
     + "Secret,s,draft,8,1,\n", {**BARE, "regular_price": "25.00"}),
    ("shopify-json", json.dumps({"products": [{"id": 1, "title": "Kettle", "handle": "k", "vendor": "Brio", "variants": [
        {"id": 7, "product_id": 1, "title": "Default Title", "price": "19.95", "compare_at_price": None}]}]}),
     {**BARE, "brand": "Brio"}),
    ("shopify-ajax", json.dumps(dict(id=7, title="Kettle", handle="k", price=1995, price_min=1995, price_max=1995)), BARE),
    ("woocommerce-rest", json.dumps([dict(id=n, name="Kettle", permalink=URL, status=status, price="19.95", regular_price="",
                                          stock_status="onbackorder") for n, status in [(7, "publish"), (8, "draft")]]),
     {**BARE, "url": URL, "availability": "backorder"}),
    ("woocommerce-store", json.dumps([dict(id=7, name="Kettle", prices=dict(
        price="19950", regular_price="25000", currency_code="TND", currency_minor_unit=3))]),
     {**BARE, "regular_price": "25.00", "currency": "TND"}),
    ("prestashop-api", element("prestashop/products/product", id="7", name="<language>Kettle</language>", price="15.625000",
                               ecotax="1.000000", active="1", id_tax_rules_group="1"), BARE),
    ("bigcommerce", json.dumps({"data": [dict(id=7, name="Kettle", price=19.95, sale_price=0, retail_price=30, upc=EAN,
                                              calculated_price=19.95, availability="available", inventory_level=0,
                                              inventory_tracking="product")]}),
     {**BARE, "gtin": EAN, "availability": "out_of_stock"}),
    ("openai", table(item_id="7", offer_id="7-19.95", title="Kettle", price="19.95 EUR", is_eligible_search="false"), BARE),
    ("openai-nested", json.dumps(dict(id="p", title="Kettle", variants=[dict(
        id="7", title="Kettle", price=dict(amount=1995, currency="EUR"), list_price=dict(amount=2500, currency="EUR"),
        availability=dict(available=True, status="limited_stock"))])),
     {**BARE, "regular_price": "25.00", "availability": "in_stock"}),
]


@pytest.mark.parametrize("preset, feed, particulars", FEEDS, ids=[preset for preset, *_ in FEEDS])
def test_each_dialect_is_recognised_and_read(site, preset, feed, particulars):
    site.configure("", particulars.get("currency", "EUR"))
    site.shop("fields.add_vat_percent = { value = 20 }" if preset == "prestashop-api" else "")
    report = site.deliver(feed)
    assert (report["reasons"], report["warnings"]) == ([], [])
    assert site.json("check", "--shop", "acme")[0]["preset"] == preset
    (offer,), expected = site.offers().values(), {**USUAL, **particulars}
    assert {field: offer[field] for field in expected} == expected


@pytest.mark.parametrize("preset, feed, particulars", FEEDS, ids=[preset for preset, *_ in FEEDS])
def test_a_conversion_that_changes_nothing_publishes_the_same_offers(site, preset, feed, particulars):
    site.configure("fields.add_vat_percent = { value = 20 }" * (preset == "prestashop-api"),
                   particulars.get("currency", "EUR"))
    site.deliver(feed)
    before = site.offers()
    site.shop("[fields]\n" + "".join(f'"{field}" = {{ as_recognised = true, regex = "t/never/" }}\n' for field in FIELDS))
    report = site.fetch("--full")
    assert (report["reasons"], report["warnings"], report["changed"]) == ([], [], 0) and site.offers() == before != {}


def test_every_preset_is_tried_and_in_the_manual():
    presets = {path.stem for path in (ROOT / "config/presets").iterdir()}
    assert presets == {preset for preset, *_ in FEEDS}
    assert [name for name in presets if f"`{name}`" not in (ROOT / "docs/feeds.md").read_text()] == []


def test_heurekas_price_without_vat_is_never_taken(site):
    assert verdict(site.deliver(element("SHOP/SHOPITEM", ITEM_ID="7", PRICE="620", VAT="20"))) == (
        "rejected", "field_missing")


def test_the_shops_currency_and_country_go_before_the_presets(site):
    site.shop('currency = "EUR"\ncountry = "AT"')
    assert site.deliver(element("SHOP/SHOPITEM", **HEUREKA))["warnings"] == []
    assert site.column("currency") == {"7": "EUR"}
    site.shop('country = "AT"', "other")
    site.deliver(next(feed for preset, feed, _ in FEEDS if preset == "geizhals"), name="other")
    assert site.column("shipping", "other") == {"7": "9.95"}


def test_a_recognition_in_doubt_says_so_and_names_the_setting(site):
    report = site.deliver(table(unique_code="1", sku="2", price="5", price_shipping="1"))
    assert verdict(report) == ("rejected", "preset_unclear") and "preset under [feed]" in report["reasons"][0]["message"]
    report = site.deliver(table(id="1", price="5", dlv_cost="1", price_shipping="2"))
    assert codes(report, "warnings") == ["preset_doubtful"]
    site.shop('[feed]\npreset = "daisycon"')
    assert site.fetch()["warnings"] == [] and site.column("shipping") == {"1": "2.00"}


@pytest.mark.parametrize("columns", ["type,price,regular_price,sale_price", "image_link,price,price_incl_vat,x"])
def test_a_home_made_feed_that_shares_a_name_with_a_dialect_gets_no_other_price(site, columns):
    assert verdict(site.deliver(f"id,{columns}\nA,a,15.00,20.00,\n")) == ("rejected", "preset_unclear")


@pytest.mark.parametrize("feed", [
    '{"currency": "SEK", "products": [{"id": 1, "price": 199}]}', '[{"id": 1, "price": 199, "priceCurrency": "SEK"}]',
    '<products currency="SEK"><p><id>1</id><price>199</price></p></products>',
    "<a><info><currency>SEK</currency></info><product><id>1</id><price>199</price></product></a>"])
def test_a_currency_counts_wherever_the_feed_states_it(site, feed):
    site.deliver(feed)
    assert site.column("currency") == {"1": "SEK"}


def test_shopifys_variants_follow_their_product_although_their_own_bytes_stay(site):
    def export(title, published):
        return ("Handle,Title,Published,Option1 Value,Variant SKU,Variant Price,Image Src\n"
                f"z,Other,true,,Z,1,\ns,{title},{published},S,S1,9,\ns,,,M,,9,\ns,,,,,,{IMAGE}\n")

    assert site.deliver(export("Shirt", "true"))["filtered"] == 1
    site.deliver(export("Polo", "true"))
    assert site.column("title") == {"S1": "Polo - S", "s/M": "Polo - M", "Z": "Other"}
    site.deliver(export("Polo", "FALSE"))
    assert list(site.offers()) == ["Z"]


@pytest.mark.parametrize("feed, expected", [
    ("unique_code,price,delivery_period,display\nA,5,,0\nB,5,niet op voorraad,1\n", {"B": "out_of_stock"}),
    ("id,price,fb_product_category,status,visibility\nA,5,,archived,\nB,5,,,staging\nC,5,,active,\n", {"C": None}),
    ("offer-id,price,price-no-rebate,availability\nA,5,,6\nB,5,,4\nC,5,,003\nD,5,,in stock\n",
     {"A": "out_of_stock", "B": "preorder", "C": None, "D": "in_stock"}),
    ("aw_product_id,search_price,pre_order,stock_status\nA,5,1,\nB,5,0,out of stock\n", {"A": "preorder",
                                                                                         "B": "out_of_stock"}),
    ('<offers><o id="A" price="5" avail="110"/><o id="B" price="5" avail="90"/></offers>', {"A": "preorder",
                                                                                            "B": "backorder"}),
    ('<yml_catalog><offer id="A"><price>5</price><disabled>true</disabled></offer><offer id="B"><price>5</price></offer>'
     "</yml_catalog>", {"B": None}),
    ("ID,Type,SKU,Published,In stock?,Stock,Regular price,Parent\n1,simple,,'-1,1,,5,\n2,variable,,0,1,,,\n"
     "3,variation,,1,1,,5,id:2\n4,simple,,1,backorder,'-3,5,\n", {"4": "backorder"}),
])
def test_a_dialects_marks_of_not_for_sale_and_its_availability_codes(site, feed, expected):
    site.shop('currency = "EUR"')
    assert site.deliver(feed)["warnings"] == [] and site.column("availability") == expected


def test_a_pickup_point_is_no_delivery(site):
    site.shop('currency = "CZK"')
    rates = "".join(element("DELIVERY", DELIVERY_ID=name, DELIVERY_PRICE=cost) for name, cost in [
        ("ZASILKOVNA", 49), ("Z_BOX", 39), ("VLASTNI_VYDEJNI_MISTA", 0), ("ZASILKOVNA_NA_ADRESU", 89), ("PPL", 99)])
    site.deliver(f"<SHOP><SHOPITEM><ITEM_ID>A</ITEM_ID><PRICE_VAT>990</PRICE_VAT>{rates}</SHOPITEM></SHOP>")
    assert site.column("shipping") == {"A": "89.00"}
