"""Seeded days in the life of some shops: new prices, sales, removals, blocks and changes to the catalogue."""

import random
import time

from world import csv, gtin

DAY = 86400
TODAY = int(time.time()) // DAY * DAY
PRODUCTS = 5
LENIENT = 'expire_after = "500d"\nguards.max_shrink_percent = 100\n' + "".join(
    f"guards.max_{guard}_percent = 100\n"
    for guard in ("unmatched", "removed", "price_jump", "field_lost", "price_shift", "off_market", "stock_lost"))


def moment(seconds):
    return time.strftime("%FT%TZ", time.gmtime(seconds))


def day_of(seconds):
    return time.strftime("%F", time.gmtime(seconds))


def product(number, category="Kitchen"):
    return {"id": f"P{number}", "title": f"Product {number}", "brand": "Acme", "gtin": gtin(number), "category": category}


def offer(number, price, **fields):
    blank = dict.fromkeys(("sale_price", "sale_price_effective_date", "shipping", "condition", "description"), "")
    return {"id": f"A{number}", "title": f"Product {number}", "gtin": gtin(number), "price": str(price),
            "availability": "in_stock", **blank, **fields}


def sale(price, start, end):
    return {"sale_price": str(price), "sale_price_effective_date": f"{moment(start)}/{moment(end)}"}


class Market:
    def __init__(self, site, seed, shops=("acme", "bolt", "cato"), reuses_ids=False):
        self.reuses_ids = reuses_ids
        self.site, self.chance, self.runs = site, random.Random(seed), {shop: [] for shop in shops}
        self.rows = {shop: {number: offer(number, 20) for number in range(PRODUCTS)} for shop in shops}
        self.products, self.blocked = [product(number) for number in range(PRODUCTS)], set()
        site.catalog(self.products)
        for shop in shops:
            site.shop(LENIENT, shop)

    def deliver(self, shop, now, step):
        """Sales start and end at whole steps from now."""
        chance, rows = self.chance, self.rows[shop]
        for number in chance.sample(range(PRODUCTS), 3):
            row = rows.setdefault(number, offer(number, 20))
            start = now + step * chance.randint(-1, 3)
            row.update(chance.choice([
                {"price": str(chance.randint(18, 24))},
                {"price": str(chance.randint(18, 24))},
                sale(chance.randint(14, 17), start, start + step * chance.randint(1, 3)),
                {"sale_price": "", "sale_price_effective_date": ""},
                {"availability": chance.choice(["in_stock", "out_of_stock"]), "condition": chance.choice(["", "used"])},
                {"gtin": gtin(chance.randrange(PRODUCTS) if self.reuses_ids else number)},
                {"shipping": chance.choice(["", "0", "4.95"]), "description": f"C:\\new {chance.random()}"}]))
        if chance.random() < 0.3:
            rows.pop(chance.randrange(1, PRODUCTS), None)
        report = self.site.deliver(list(rows.values()), name=shop)
        assert report["outcome"] in ("published", "unchanged"), report
        if report["outcome"] == "published":
            self.runs[shop].append(report["run"])

    def block_or_unblock(self, shop):
        key = (shop, f"A{self.chance.choice(list(self.rows[shop]))}")
        self.site.run("unblock" if key in self.blocked else "block", *key, status=0)
        self.blocked ^= {key}

    def roll_back(self, shop):
        if len(self.runs[shop]) > 1:
            self.runs[shop].pop()
            self.site.run("rollback", shop, self.runs[shop][-1], status=0)
            self.site.run("resume", shop, status=0)

    def change_catalog(self):
        number = self.chance.randrange(PRODUCTS)
        self.products[number] = {**product(number, self.chance.choice(["Kitchen", "Garden", ""])),
                                 "id": self.chance.choice("PPQ") + str(number)}
        self.site.write("catalog.csv", csv(self.products))
        self.site.run("import", "catalog", status=0)

    def step(self, now, step):
        shop = self.chance.choice(list(self.rows))
        if not self.runs[shop] or (kind := self.chance.random()) < 0.6:
            self.deliver(shop, now, step)
        elif kind < 0.75:
            self.block_or_unblock(shop)
        elif kind < 0.87:
            self.roll_back(shop)
        else:
            self.change_catalog()
