"""Runs the manual's examples."""

import json
import re

import pytest

from world import ROOT


def blocks_in(page):
    return re.findall(r"(?ms)^```(\w+) ?(\S*)\n(.*?)^```", (ROOT / "docs" / page).read_text())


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
    wanted, published = [json.loads(line) for line in expected.splitlines()], list(site.offers().values())
    assert len(published) == len(wanted)
    assert [{field: offer[field] for field in fields} for offer, fields in zip(published, wanted)] == wanted


def test_the_feed_that_shops_are_shown_has_no_fault(site):
    report = site.deliver(blocks_in("for-shops.md")[0][2])
    assert (report["offers"], report["warnings"]) == (1, [])
