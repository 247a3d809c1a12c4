"""Runs the manual's examples."""

import json
import re
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from api import Api
from market_days import DAY, LENIENT, TODAY, day_of, offer, product
from servers import PASSWORD, USER, ftp_server
from smtp import free_port
from workbooks import by_openpyxl, zipped
from world import PROGRAM, ROOT, wait_until


def blocks_in(page):
    return re.findall(r"(?ms)^```(\w*) ?(\S*)\n(.*?)^```", (ROOT / "docs" / page).read_text())


def mapping_examples():
    example = []
    for block in blocks_in("mapping.md"):
        example.append(block)
        if block[0] in ("json", "text"):
            yield example
            example = []
    assert example == []


@pytest.mark.parametrize("example", list(mapping_examples()))
def test_the_mapping_reference(site, example):
    *inputs, (kind, _, expected) = example
    for language, name, text in inputs:
        if name:
            site.write(name if language == "toml" else f"shops/{name}", text)
        elif language == "toml":
            site.shop(text)
        else:
            assert site.deliver(text)["outcome"] == "published"
    if kind == "text":
        assert site.run("export", "--mapping", site.folder / "partner.toml", status=0).stdout == expected
        return
    check_published(site, expected)


def check_published(site, expected):
    wanted, published = [json.loads(line) for line in expected.splitlines()], list(site.offers().values())
    assert len(published) == len(wanted)
    assert [{field: offer[field] for field in fields} for offer, fields in zip(published, wanted)] == wanted


def recipes():
    example = []
    for block in blocks_in("recipes.md"):
        example.append(block)
        if block[:2] == ("json", ""):
            yield example
            example = []
    assert example == []


def as_workbook(text):
    return by_openpyxl({"Prices": [[float(cell) if cell[:1].isdigit() else cell for cell in line.split(",")]
                                   for line in text.splitlines()]})


@pytest.mark.parametrize("example", list(recipes()))
def test_the_recipes(site, web, example):
    (*_, settings), *files, (*_, expected) = example
    members = {}
    (site.folder / "out").mkdir()
    for _, address, text in files:
        path = address.split("acme.example")[1]
        if address.startswith("ftp"):
            site.write(path[1:], text)
        elif ".zip/" in path:
            path, member = path.rsplit("/", 1)
            members[member] = text
            web.serve(zipped(members), path=path)
        else:
            web.serve(as_workbook(text) if path.endswith(".xlsx") else text, path=path)
    with ftp_server(site.folder) as port:
        site.write("shops/acme.toml", settings.replace("https://acme.example", web.origin)
                   .replace("ftp://acme.example", f"ftp://{USER}:{PASSWORD}@127.0.0.1:{port}"))
        assert site.fetch()["outcome"] == "published"
    check_published(site, expected)


def test_the_feed_that_shops_are_shown_has_no_fault(site):
    report = site.deliver(blocks_in("for-shops.md")[0][2])
    assert (report["offers"], report["warnings"]) == (1, [])


def fits(shown, real):
    """Whether it is as the manual shows it, where "..." stands for anything."""
    if isinstance(shown, dict):
        return ("..." in shown or shown.keys() == real.keys()) and all(
            key == "..." or fits(value, real[key]) for key, value in shown.items())
    if isinstance(shown, list):
        return len(shown) == len(real) and all(map(fits, shown, real))
    return shown in ("...", real)


def test_the_api_reference_works_as_typed(site):
    blocks = blocks_in("api.md")
    for _, name, text in blocks:
        if name:
            site.write(name, text)
    with Api(site) as api:
        script = "".join(text for kind, _, text in blocks if kind == "sh").replace(":8080", f":{api.port}")
        path = f"{Path(PROGRAM).parent}:{site.environment['PATH']}"
        lines = subprocess.check_output(["sh", "-ec", script], env={**site.environment, "PATH": path}).splitlines()
    for text, line in zip((text for kind, _, text in blocks if kind == "json"), lines, strict=True):
        assert fits(json.loads(text), json.loads(line)), line


def test_the_tutorial_works_as_typed(site):
    blocks = blocks_in("tutorial.md")
    script = "".join(text for kind, _, text in blocks if kind == "sh")
    path = f"{Path(PROGRAM).parent}:{site.environment['PATH']}"
    output = subprocess.check_output(["sh", "-ec", script], cwd=site.folder, env={**site.environment, "PATH": path},
                                     text=True)
    shown, = (text for kind, _, text in blocks if kind == "text")
    assert shown in output and "needs a look" in output and "It is online at 34.95 EUR" in output


def test_the_example_site_shows_the_drops_a_category_and_a_product_with_its_chart(site):
    site.catalog([{**product(1), "title": "Kettle < 2 l"}, product(2)])
    site.shop(f'name = "Acme & Co"\n{LENIENT}')
    for day, price in ((40, 50), (0, 45)):
        site.stop_clock(TODAY - day * DAY)
        site.deliver([offer(1, price, net_content="2 l"), offer(2, 30, net_content="1 l")])
    port = free_port()

    def page(query):
        try:
            with urllib.request.urlopen(f"http://127.0.0.1:{port}/?{query}") as reply:
                return re.sub(r"(<[^>]*>)+", "|", reply.read().decode())
        except urllib.error.URLError as error:
            return getattr(error, "code", None)

    example = [sys.executable, ROOT / "docs/examples/comparison_site.py", site.state / "pricefeed.db", "EUR", str(port)]
    with subprocess.Popen(example) as server:
        try:
            assert "|Kettle &lt; 2 l|50.00 EUR|45.00 EUR|Categories|Kitchen|" in wait_until(lambda: page(""))
            assert "|Product 2|30.00 EUR|30.00 EUR/l|1|Kettle &lt; 2 l|45.00 EUR|22.50 EUR/l|1|" in page("category=Kitchen")
            assert "|Acme &amp; Co|45.00 EUR|50.00 EUR|" in page("product=P1")
            assert f"|{day_of(TODAY - DAY)}: 50.00|{day_of(TODAY)}: 45.00|" in page("product=P1")
            assert page("product=P9") == 404
        finally:
            server.kill()
