"""Each kind of source, at a usual size and at ten times that."""

import contextlib
import json
import shutil
import zipfile

from feeds import HEADER, cells, csv_lines, json_lines, numbers
from harness import OFFERS, installed, serving, show
from importers import Pricefeed

NUMERIC = (3, 5, 6)  # The GTIN, the price and the shipping cost.


def write_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, lines in members.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.writelines(line.encode() for line in lines)


def table(count, day):
    yield HEADER.split(",")
    yield from (cells(number, day) for number in numbers(count, day))


def xlsx(count, day):
    """With shared texts, as Excel writes it."""
    texts = {}

    def sheet():
        yield "<worksheet><sheetData>"
        for row, values in enumerate(table(count, day), 1):
            yield f'<row r="{row}">' + "".join(
                f'<c r="{chr(65 + column)}{row}"><v>{value}</v></c>' if row > 1 and column in NUMERIC else
                f'<c r="{chr(65 + column)}{row}" t="s"><v>{texts.setdefault(value, len(texts))}</v></c>'
                for column, value in enumerate(values)) + "</row>"
        yield "</sheetData></worksheet>"

    def shared():
        yield "<sst>"
        yield from (f"<si><t>{text}</t></si>" for text in texts)
        yield "</sst>"

    links = "".join(f'<Relationship Id="{name}" Type="/{name}" Target="{name}.xml"/>'
                    for name in ("worksheet", "sharedStrings"))
    return {"[Content_Types].xml": ["<Types/>"],
            "xl/workbook.xml": ['<workbook><sheet name="S" id="worksheet"/></workbook>'],
            "xl/_rels/workbook.xml.rels": [f"<Relationships>{links}</Relationships>"],
            "xl/worksheet.xml": sheet(), "xl/sharedStrings.xml": shared()}


def ods(count, day):
    def content():
        yield '<office:spreadsheet><table:table table:name="S">'
        for row, values in enumerate(table(count, day)):
            yield "<table:table-row>" + "".join(
                '<table:table-cell office:value-type="' +
                (f'float" office:value="{value}' if row and column in NUMERIC else "string") +
                f'"><text:p>{value}</text:p></table:table-cell>'
                for column, value in enumerate(values)) + "</table:table-row>"
        yield "</table:table></office:spreadsheet>"
    return {"META-INF/manifest.xml": ["<manifest/>"], "content.xml": content()}


def members(count, day):
    return {f"offers-{part}.csv": csv_lines(numbers(count, day)[part::10], day) for part in range(10)}


def kept_zip(feeds, make, count, day):
    if not (path := feeds.folder / f"{make.__name__}-{count}-{day}.zip").exists():
        write_zip(draft := feeds.folder / "draft", make(count, day))
        draft.rename(path)
    return path


def with_column(feeds, name, count, day):
    """Every third offer has a second seller."""
    def lines():
        for row, line in enumerate(csv_lines(numbers(count, day), day)):
            second = name == "seller" and row and int(line[1:9]) % 3 == 0
            yield from (f"{value},{line}" for value in ([name] if row == 0 else ["21", "other"][:1 + bool(second)]))
    return feeds.kept(f"{name}-{count}-{day}", lines())


@contextlib.contextmanager
def pages(feeds, count, day):
    order = numbers(count, day)
    files = [feeds.kept(f"page-{count}-{day}-{at}", json_lines(order[at:at + 250], day)) for at in range(0, len(order), 250)]
    end = feeds.kept("page-end", ['{"products": []}'])
    with serving(lambda page: files[page - 1] if 0 < page <= len(files) else end) as address:
        yield address + "/", 'download.page_parameter = "page"'


def source_on(kind, day, count, feeds, site):
    """Gives the shop's address and its other settings."""
    if kind == "pages of 250":
        return pages(feeds, count, day)
    if kind == "dated names":
        shutil.copy2(feeds.feed(count, day), site.folder / f"prices_2026-03-0{day + 1}.csv")
        source = site.folder / "prices_*.csv", 'download.settle_time = "0s"'
    elif kind == "supplement of a tenth":
        rows = (f"{cells(number, 0)[0]},{cells(number, 0)[5]},{1 + day * (number % 3)}\n" for number in range(0, count, 10))
        (site.folder / "stock.csv").write_text("id,price,stock\n" + "".join(rows))
        source = feeds.feed(count, 0), '[supplements.stock]\nurl = "../stock.csv"'
    elif kind in ("vat", "seller"):
        source = with_column(feeds, kind, count, day), 'fields.add_vat_percent = "vat"' * (kind == "vat")
    elif kind == "plain CSV":
        source = feeds.feed(count, day), ""
    else:
        files = {"xlsx": xlsx, "ods": ods, "ten members": members}[kind]
        source = kept_zip(feeds, files, count, day), 'feed.member = "offers-*"'
    return contextlib.nullcontext(source)


def sources(feeds):
    kinds = ("plain CSV", "xlsx", "ods", "pages of 250", "dated names", "ten members", "supplement of a tenth",
             "vat", "seller")
    for kind in kinds:
        for count in (OFFERS // 20, OFFERS // 2):
            with installed(Pricefeed, feeds, count) as site:
                for day, work in enumerate(("first", "again")):
                    with source_on(kind, day, count, feeds, site) as (url, settings):
                        site.add_shop("shop", url, settings)
                        show(f"{kind}, {count}, {work}", done := site.run("import", "shop", "--json"))
                    report = json.loads(done.output.splitlines()[-1])
                    assert report["offers"] > 0.99 * count and report["added"] + report["changed"] > 0, report
                with source_on(kind, 1, count, feeds, site) as (url, settings):
                    site.add_shop("shop", url, settings)
                    show(f"{kind}, {count}, unchanged", site.run("import", "shop"))
