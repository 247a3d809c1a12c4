import bz2
import gzip
import io
import lzma
import random
import subprocess
import tarfile
import zipfile

import pytest

from world import csv, offers, verdict

FEED = csv(offers(300, price=lambda n: f"{n * 7919 % 1000 + 1}.50")).encode()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(content):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        entry = tarfile.TarInfo("feed")
        entry.size = len(content)
        archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


PACKERS = {
    "gzip": gzip.compress,
    "gzip twice": lambda content: gzip.compress(gzip.compress(content)),
    "gzip in two members": lambda content: gzip.compress(content[:100]) + gzip.compress(content[100:]),
    "zip from a Mac": lambda content: zipped({"__MACOSX/._feed.xml": "x", "feed.xml": content, ".DS_Store": "x"}),
    "zip with a note": lambda content: zipped({"readme.txt": "x", "export/prijzen é.csv": content}),
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": lambda content: subprocess.run(["zstd"], input=content, capture_output=True, check=True).stdout,
    "tar.gz": tarred,
}


@pytest.mark.parametrize("packer", PACKERS)
def test_the_bytes_decide_and_only_a_gzip_is_kept_as_it_came(site, packer):
    assert site.deliver(packed := PACKERS[packer](FEED))["added"] == 300
    assert site.kept_files() == [packed if packer == "gzip" else FEED] and site.json("explain", "acme", "A001")
    assert verdict(site.deliver(FEED)) == ("unchanged",)


@pytest.mark.parametrize("packer", ["gzip", "zip with a note", "bzip2", "xz", "zstd"])
def test_a_file_that_is_cut_off_or_has_a_bit_flipped_is_rejected(site, packer):
    packed = PACKERS[packer](FEED)
    damaged = [packed[:-8], packed[:len(packed) // 2]]
    for at in random.Random(1).sample(range(len(packed) // 4, len(packed) // 2), 6):
        damaged.append(packed[:at] + bytes([packed[at] ^ 4]) + packed[at + 1:])
    for content in damaged:
        assert verdict(site.deliver(content)) == ("rejected", "archive_damaged")


@pytest.mark.parametrize("content, code, words", [
    (zipped({"nl.csv": FEED, "be.csv": FEED}), "archive_unclear", "nl.csv, be.csv"),
    (zipped({}), "archive_unclear", "no file"),
    (zipped({"[Content_Types].xml": "", "xl/workbook.bin": ""}), "format_unknown", "Save it as xlsx"),
    (gzip.compress(b"\n" * 2_000_000), "feed_too_large", "1 MiB"),
], ids=["two feeds", "empty", "spreadsheet", "bomb"])
def test_an_archive_without_one_feed_of_a_sane_size_is_rejected(site, content, code, words):
    site.shop('[download]\nmax_size = "1MiB"')
    report = site.deliver(content)
    assert verdict(report) == ("rejected", code) and words in report["reasons"][0]["message"]
