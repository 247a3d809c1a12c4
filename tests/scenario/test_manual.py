"""Runs the manual's examples."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from api import Api
from world import PROGRAM, ROOT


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
