import json

import pytest

from world import verdict

RECORDS = ['{"id": 7.10, "title": "Cr\\u00e8me \\"}]\\"", "price": {"amount": 1.500, "currency": "SEK"}}',
           '{"id": "007", "title": null, "price": {"amount": "19,95"}, "images": ["https://s.example/1", "x"]}']
BOTH = ",\n".join(RECORDS)


@pytest.mark.parametrize("content", [
    f"[{BOTH}]", "\ufeff" + "\r\n\r\n".join(RECORDS), f'{{"count": 2, "data": {{"items": [{BOTH}]}}, "next": null}}',
    f'{{"groups": [{{"id": 1, "items": [{RECORDS[0]}]}}, {{"id": 2, "items": [{RECORDS[1]}]}}]}}',
    f"[{BOTH}]".encode("utf-16"),
], ids=["array", "lines", "wrapped", "grouped", "UTF-16"])
def test_records_are_found_flattened_and_their_numbers_kept_exact(site, content):
    assert site.deliver(content)["warnings"] == []
    assert {key: (offer["title"], offer["price"], offer["currency"], offer["image"])
            for key, offer in site.offers().items()} == {
        "7.10": ('Crème "}]"', "1.50", "SEK", None), "007": (None, "19.95", "EUR", "https://s.example/1")}


@pytest.mark.parametrize("content", [
    {"products": {str(n): {"id": n, "price": 5} for n in range(3000)}},
    {"phones": [{"id": n, "price": 5} for n in range(2)], "tvs": [{"id": n, "price": 5} for n in range(2, 3000)]},
    {"shipping": {"id": "dhl", "price": 5}, "products": [{"id": n, "price": 5} for n in range(3000)]},
], ids=["keyed by id", "two lists", "beside a lone object"])
def test_all_records_are_found_and_nothing_else(site, content):
    assert site.deliver(json.dumps(content))["offers"] == 3000


def test_shipping_goes_by_country_and_extra_stays_valid_json(site):
    site.shop('country = "NL"\n[fields]\ny = "y"\nz = [{ from = "none", type = "int" }, { value = "n/a" }]\npromo = "promo"'
              '\n[[rules]]\nwhen = { source = "promo", greater = 0 }\ncopy = { price = "promo" }')
    site.deliver('{"id": "A", "price": "2,50", "promo": 1.299, "y": ["a\\"", 1], "shipping": '
                 '[{"country": "DE", "price": "1.00"}, {"price": "6.95", "country": "nl"}]}')
    offer = site.offers()["A"]
    assert (offer["price"], offer["shipping"]) == ("1.299", "6.95")
    assert offer["extra"] == {"y": ['a"', 1], "z": "n/a", "promo": 1.299}


def test_nested_keys_are_mapped_with_dots_and_keep_their_types_in_extra(site):
    site.shop('[feed]\nrecord = "rows"\n[fields]\nprice = "p.gross"\nkg = "spec.kg"\nnew = "spec.new"\ntags = "spec.tags"')
    site.deliver('{"rows": [{"id": 12345678901234567890123, "p": {"gross": 1.2e2}, '
                 '"spec": {"kg": 1.50, "new": true, "tags": ["a", "b"]}}]}')
    offer = site.offers()["12345678901234567890123"]
    assert (offer["price"], offer["extra"]) == ("120.00", {"kg": 1.5, "new": True, "tags": ["a", "b"]})


@pytest.mark.parametrize("ending, code, words", [
    ('{"id": 1, "price": 12', "json_malformed", "cut off"),
    ('{"id": 1, "price": 12}', "json_malformed", "cut off"),
    ('{"id": 1, "price": 12},]', "json_malformed", "a value is expected"),
    ('{"id": 1, "price": 12} {"id": 2}]', "json_malformed", "a comma or ]"),
    ('{"id": 1, "title": "27" wide", "price": 12},\n{"id": 2, "price": 1}]', "json_malformed", "not valid JSON"),
    ('{"id": 1, "price": 12}] <!-- cached -->', "json_malformed", "the end of the file"),
    ('{"id": 1, "title": "Cr\udce8me", "price": 12}]', "encoding_invalid", "UTF-8"),
    ('{"id": 1, "x": ' + "[" * 300, "nested_too_deep", "256"),
    ('{"id": 1, "x": "' + "x" * 2**24 + '"}]', "record_too_large", "16 MiB"),
], ids=range(9))
@pytest.mark.parametrize("known", [1, 9000])
def test_broken_json_is_rejected_at_its_line(site, known, ending, code, words):
    start = "[" + "".join(json.dumps({"id": f"A{n}", "price": 5}) + ",\n" for n in range(known))
    report = site.deliver((start + ending).encode(errors="surrogateescape"))
    assert verdict(report) == ("rejected", code)
    assert report["reasons"][0]["line"] == known + 1 and words in report["reasons"][0]["message"]


@pytest.mark.parametrize("content, expected", [
    ("[]", ("held", "feed_empty")), ('{"count": 0, "products": []}', ("held", "feed_empty")),
    ('{"error": "no access"}', ("rejected", "field_missing")), ("[nr],price\nA,1\n", ("rejected", "field_missing"))])
def test_json_without_records(site, content, expected):
    assert verdict(site.deliver(content)) == expected
