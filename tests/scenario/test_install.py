import re
import subprocess
from pathlib import Path

import pytest

import world
from world import PROGRAM, ROOT

UNIT = "lib/systemd/system/pricefeed.service"


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def prefix(tmp_path):
    output_of("cmake", "--install", Path(PROGRAM).parent, "--prefix", tmp_path / "prefix")
    return tmp_path / "prefix"


def imports_a_feed(program, site, monkeypatch):
    monkeypatch.setattr(world, "PROGRAM", program)
    site.deliver("id,productgroep,type,prijs\n1,Pans,Wok,9.95\n")
    return site.column("title") == {"1": "Wok"}


def test_what_cmake_installs_imports_a_feed_with_its_presets(prefix, site, monkeypatch):
    assert imports_a_feed(prefix / "bin/pricefeed", site, monkeypatch)


def test_the_unit_verifies_and_is_hardened(prefix):
    output_of("systemd-analyze", "verify", "--recursive-errors=no", prefix / UNIT)
    output_of("systemd-analyze", "security", "--offline=true", "--threshold=20", prefix / UNIT)


def test_the_package_holds_all_that_the_service_needs(tmp_path, site, monkeypatch):
    package = output_of(ROOT / "systemd/debian/build", Path(PROGRAM).parent).strip()
    output_of("dpkg-deb", "--extract", package, root := tmp_path / "root")
    for path in ("etc/pricefeed/pricefeed.toml", "usr/share/man/man1/pricefeed.1.gz",
                 "usr/lib/sysusers.d/pricefeed.conf", "usr/share/pricefeed/presets/google.toml"):
        assert (root / path).is_file()
    assert (root / "usr" / UNIT).read_text() == (ROOT / "systemd/pricefeed.service").read_text()
    assert "libcurl4" in output_of("dpkg-deb", "--field", package, "Depends")
    assert imports_a_feed(root / "usr/bin/pricefeed", site, monkeypatch)


def test_the_commented_settings_are_the_defaults_and_the_example_shop_is_valid(site):
    def values(text):
        site.write("pricefeed.toml", text)
        return [(line["key"], line["toml"]) for line in site.json("config")]

    site.write("shops/acme.toml", (ROOT / "config/shop.toml.example").read_text())
    shipped = (ROOT / "config/pricefeed.toml").read_text()
    assert values(re.sub(r"(?m)^# (\w+ = )", r"\1", shipped)) == values(shipped) == values("")


def test_the_man_page_has_every_command(site):
    commands = re.findall(r"(?m)^  ([a-z]+) ", site.run("--help", status=0).stdout)
    page = (ROOT / "docs/pricefeed.1").read_text()
    assert len(commands) > 10 and [name for name in commands if not re.search(rf"(\\fB|\.B ){name}", page)] == []
