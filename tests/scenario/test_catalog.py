import pytest

from servers import Reply
from world import codes, csv, gtin, offers, verdict

LENIENT = "[guards]\nmax_unmatched_percent = 100\n"


def products(count, **fields):
    return offers(count, **{"id": lambda n: f"P{n}", "gtin": gtin, **fields})


def test_offers_match_by_gtin_then_by_brand_and_part_number(site):
    site.catalog(f"""id,title,brand,gtin,mpn
upc,,,036000291452|{gtin(1)},
drill,,Black & Decker,,BD-12 X
twin1,,Acme,{gtin(2)},T1
twin2,,Acme,{gtin(2)},T2
red,,Acme,{gtin(3)},SHIRT
blue,,Acme,{gtin(4)},SHIRT
blank,,Acme,,n/a
""")
    site.shop(LENIENT)
    site.deliver(f"""id,price,brand,gtin,mpn
padded,1,,0036000291452,
short,1,,36000291452,
apostrophe,1,,'036000291452,
second,1,,{gtin(1)},
part,1,BLACK &amp; decker,,bd12x
unknown gtin,1,Black&Decker,{gtin(9)},BD‑12X
variant,1,Acme,{gtin(3)},SHIRT
two by gtin,1,,{gtin(2)},
two by part,1,Acme,,SHIRT
disagree,1,Acme,{gtin(3)},T1
wrong digit,1,,036000291453,
no brand,1,,,BD12X
placeholder,1,Acme,,N/A
""")
    assert {key: (offer["product_id"], offer["matched_by"]) for key, offer in site.offers().items()} == {
        **dict.fromkeys(["padded", "short", "apostrophe", "second"], ("upc", "gtin")),
        **dict.fromkeys(["part", "unknown gtin"], ("drill", "mpn")), "variant": ("red", "gtin"),
        **dict.fromkeys(["two by gtin", "two by part", "disagree", "wrong digit", "no brand", "placeholder"],
                        (None, None))}


def test_a_changed_catalogue_matches_offers_again_without_their_feed(site):
    site.catalog(products(9))
    site.deliver(offers(10, gtin=gtin))
    site.catalog(products(10)[1:] + [{**products(2)[1], "id": "double"}])
    assert verdict(site.fetch(name="catalog")) == ("published",)
    assert site.column("product_id") == {"A000": None, "A001": None, **{f"A00{n}": f"P{n}" for n in range(2, 10)}}
    assert [site.status()["matched"], site.fetch()["matched"], site.fetch("--full")["matched"]] == [8, 8, 8]


@pytest.mark.parametrize("undone, held", [(25, False), (26, True)])
@pytest.mark.parametrize("moved", [False, True])
def test_a_catalogue_that_undoes_over_a_quarter_of_the_matches_is_held(site, moved, undone, held):
    site.catalog(products(100))
    site.deliver(offers(100, gtin=gtin))
    site.catalog(products(100, gtin=lambda n: gtin(n if n >= undone else (n + 1) % undone if moved else n + 500)))
    assert codes(site.fetch(name="catalog")) == ["unmatched_ratio"] * held
    if held:
        assert site.column("product_id")["A000"] == "P0"
        site.approve(name="catalog")
    assert site.column("product_id")["A000"] != "P0"


def test_the_catalogue_passes_the_same_gates_and_stops_no_shop(site):
    site.catalog(products(100))
    site.deliver(offers(10, gtin=gtin))
    for catalog, expected in [(products(50), "held"), ("id,gtin\nP,1,2\n", "rejected")]:
        site.catalog(catalog)
        assert [report["outcome"] for report in site.json("import")] == [expected, "unchanged"]
    assert site.sql("SELECT DISTINCT shop FROM published_offers") == [("acme",)]


def test_a_held_shop_is_judged_again_when_the_catalogue_moves(site, web):
    site.catalog(products(5))
    site.shop(url=web.serve(Reply(csv(offers(10, gtin=gtin)), headers={"ETag": '"1"'})))
    assert [site.fetch()["outcome"], site.fetch()["outcome"]] == ["held", "held"]
    site.catalog(products(10))
    assert site.fetch()["outcome"] == "published"


def test_a_dry_run_previews_the_shops_against_the_catalogue_it_would_import(site):
    def preview_agrees():
        preview, real = site.json("import", "--dry-run"), site.json("import")
        return [{**report, "run": 0, "time": 0} for report in preview] == [
            {**report, "run": 0, "time": 0} for report in real] and real[1]["matched"]

    site.catalog(products(9))
    site.deliver(offers(10, gtin=gtin), "--dry-run")
    assert not site.state.exists()
    assert preview_agrees() == 9
    site.catalog(products(10))
    assert preview_agrees() == 10
