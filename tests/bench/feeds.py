"""Seeded feeds for the benchmarks. Each file is made once, and kept."""

import itertools
import json
import random

HEADER = "id,title,brand,gtin,mpn,price,shipping,delivery_time,availability,link,image_link,product_type,description"
MAKERS = ["Aldor", "Brüning", "Corvex", "Dahl", "Eskola", "Fennick", "Grauwert", "Halden", "Ivory", "Jutland"]
THINGS = ["Lamp", "Grinder", "Tablet", "Scale", "Heater", "Printer", "Mixer", "Trimmer", "Projector"]
WORDS = "solid slim bright handy washable foldable for the with in kitchen garden office café two year cover".split()
CHANCE = random.Random(1)
TEXTS = [", ".join(" ".join(CHANCE.choices(WORDS, k=9)) for _ in range(3)) for _ in range(4099)]


def scrambled(number):
    """Unique, and in no order."""
    return number * 48_271 % 99_999_989


def gtin(number):
    body = f"8712{scrambled(number):08}"
    digits = body.encode()
    return f"{body}{(48 * 24 - sum(digits[::2]) - 3 * sum(digits[1::2])) % 10}"


def cells(number, day):
    """On each later day, one offer in fifty has another price."""
    key, maker, thing = scrambled(number), MAKERS[number % 10], THINGS[number % 9]
    cents = 500 + key % 90_000 + (day * 7 if key % 50 == 0 else 0)
    return (f"S{key:08}", f"{maker} {thing} {key % 9000} series", maker, gtin(number), f"P-{key:X}",
            f"{cents // 100}.{cents % 100:02}", "4.95", "1-3 days", "in_stock", f"https://shop.example/offers/{key}",
            f"https://images.shop.example/{key}.jpg", f"Household/{thing}", TEXTS[key % len(TEXTS)])


def numbers(count, day):
    """After the first day, one offer in two hundred is gone and as many are new."""
    return range(count) if day == 0 else [number for number in range(count + count // 200) if number % 200 != 7]


def csv_lines(numbers, day):
    yield HEADER + "\n"
    for number in numbers:
        *plain, description = cells(number, day)
        yield f'{",".join(plain)},"{description}"\n'


def xml_lines(numbers, day):
    tags = {"shipping": "<g:shipping><g:price>{} EUR</g:price></g:shipping>", "price": "<g:price>{} EUR</g:price>"}
    item = "\n".join(tags.get(name, f"<g:{name}>{{}}</g:{name}>") for name in HEADER.split(","))
    yield '<?xml version="1.0"?>\n<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">\n<channel>\n'
    for number in numbers:
        yield f"<item>\n{item.format(*cells(number, day))}\n</item>\n"
    yield "</channel>\n</rss>\n"


def json_lines(numbers, day):
    start = '{"products": [\n'
    for number in numbers:
        yield start + json.dumps(dict(zip(HEADER.split(","), cells(number, day))), ensure_ascii=False)
        start = ",\n"
    yield "\n]}\n"


def catalog_lines(count):
    """A product for nine offers in ten. One of those nine has no GTIN."""
    yield "id,title,brand,gtin,mpn\n"
    for number in range(count):
        if (kind := scrambled(number) % 10) != 0:
            _, title, maker, code, part, *_ = cells(number, 0)
            yield f"{number},{title},{maker},{code if kind != 1 else ''},{part}\n"


def article(number):
    """Products come in families of eight, whose codes differ in a size or a last letter."""
    family = scrambled(number // 8)
    letters = "".join(chr(65 + family // 26 ** place % 26) for place in range(3))
    code = f"{letters[:2]}-{32 + number % 4 * 11}{letters[2]}{family % 997:03}{'BW'[number // 4 % 2]}"
    return f"{MAKERS[family % 10]}{family % 211 or ''}", code, THINGS[family % 9], WORDS[family % 17]


def titled_offers(count, products):
    """In the shop's own words. One in six has no product."""
    chance = random.Random(2)
    yield "id,price,title\n"
    for number in range(count):
        maker, code, thing, _ = article(chance.randrange(products * 6 // 5))
        spelt = code.replace("-", chance.choice(("", " ")))
        yield f"{number},9.95,{maker} {spelt} {' '.join(chance.choices(WORDS, k=5))} {thing}\n"


class Feeds:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)

    def kept(self, name, lines):
        if not (path := self.folder / name).exists():
            with open(draft := self.folder / "draft", "w", encoding="utf-8") as file:
                file.writelines(lines)
            draft.rename(path)
        return path

    def catalog(self, count):
        return self.kept(f"catalog-{count}.csv", catalog_lines(count))

    def titled_catalog(self, count):
        lines = (f"{number},{' '.join(article(number))}\n" for number in range(count))
        return self.kept(f"titles-{count}.csv", itertools.chain(["id,title\n"], lines))

    def titled_feed(self, count, products):
        return self.kept(f"titled-{count}-{products}", titled_offers(count, products))

    def feed(self, count, day, form="csv"):
        order = numbers(count, day)
        if form == "shuffled":
            order = random.Random(day).sample(order, len(order))
        return self.kept(f"{form}-{count}-{day}", {"xml": xml_lines, "json": json_lines}.get(form, csv_lines)(order, day))
