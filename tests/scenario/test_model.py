"""Seeded months of everything that can happen to a site, against the reference model."""

import copy
import random
import shutil

import pytest

from api import Api
from market_days import DAY, LENIENT, TODAY, offer, product, sale
from model import Model
from test_faults import SHIM
from test_postgresql import VIEWS, wait_for_the_same
from world import EFFORT, Site, csv, gtin, wait_until

TICK = 18 * 3600  # All that happens is on a tick, also the ends of sales, graces and shops.
TICKS = 90
SHOPS = ("acme", "bolt", "cato", "dora")
ARTICLES = 4
SHOP = LENIENT.replace('"500d"', '"216h"') + 'price_grace = "36h"\n'
SUPPLEMENT = '[supplements.prices]\nurl = "../prices.csv"\n'
TITLES = ("Brio Aqua Kettle 1.7 l", "Kettle Brio Aqua 1700 ml", "Brio Aqua Kettle 0.5 l", "Garden rake")
SITE = ('match.by_title = "accept"\n[history]\nkeep = "35d"\n[catalog]\nurl = "catalog.csv"\ngrow = true\n'
        + "".join(f"guards.max_{guard}_percent = 100\n" for guard in ("shrink", "removed", "unmatched", "field_lost")))


class Months:
    """The same seed gives the same steps. `order` seeds only the order of the shops within a round."""

    def __init__(self, site, seed, order=0):
        self.site, self.chance, self.order = site, random.Random(seed), random.Random(order)
        self.model, self.saved, self.now = Model(), None, TODAY - TICKS * TICK
        self.rows = {shop: {at: offer(at, 20, seller="") for at in range(ARTICLES)} for shop in SHOPS}
        self.site_settings = SITE.replace("grow = true", f"grow = true\nmin_shops = {2 - seed % 3 // 2}")
        self.products = {at: product(at) for at in range(ARTICLES - 2)}
        site.configure(self.site_settings)
        site.write("catalog.csv", csv(list(self.products.values())))
        site.write("prices.csv", "id,price\nA0,20\n")
        for shop in SHOPS:
            site.shop(SHOP + SUPPLEMENT * (shop == "dora"), shop)
            site.write(f"{shop}.feed", csv(list(self.rows[shop].values())))

    def some_price(self):
        return str(self.chance.choice([18, 19, 20, 21, 22, 24, 24, 26, 5, 1, 130, 400]))

    def change_feed(self, shop):
        chance, rows = self.chance, self.rows[shop]
        for at in chance.sample(range(ARTICLES + 2), 2):
            # After the articles come a second seller's offer of the second one, and an offer without a GTIN.
            row = rows.setdefault(at, offer(at, 20, seller="") if at < ARTICLES else offer(1, 23, seller="other")
                                  if at == ARTICLES
                                  else offer(at, 20, seller="", gtin="", title=chance.choice(TITLES)))
            start = self.now + TICK * chance.randint(-1, 5)
            row.update(chance.choice([
                *[{"price": self.some_price()} for _ in range(5)], {"price": "20"}, {"price": "n/a 1 2"},
                sale(chance.choice([14, 15, 16, 4, 1]), start, start + TICK * chance.randint(1, 5)),
                {"sale_price": "", "sale_price_effective_date": ""},
                {"availability": chance.choice(["in_stock", "out_of_stock"]), "condition": chance.choice(["", "", "used"])},
                {"gtin": gtin(chance.randrange(ARTICLES))}, {"description": str(chance.random())},
                {"title": chance.choice(TITLES if at > ARTICLES
                                        else [f"Product {at} {size}" for size in ("1 l", "1 l", "3 l")])}]))
        if chance.random() < 0.2:
            rows.pop(chance.randint(1, ARTICLES + 1), None)
        self.site.write(f"{shop}.feed", csv([rows[at] for at in sorted(rows)]))
        self.site.write("prices.csv", f"id,price\nA0,{self.some_price()}\n") if shop == "dora" else None

    def some_offer(self):
        return self.chance.choice(SHOPS), f"A{self.chance.randrange(ARTICLES)}"

    def round(self):
        shops = [shop for shop in SHOPS if self.chance.random() < 0.45]
        for shop in shops:
            self.change_feed(shop) if self.chance.random() < 0.8 else None
        for shop in self.order.sample(shops, len(shops)):
            self.site.fetch(name=shop)
            self.model.note(self.site, self.now)

    def killed_import(self):
        self.change_feed(shop := self.chance.choice(SHOPS))
        usual = self.site.environment
        self.site.environment = {**usual, "FAULT": "kill", "FAULT_AT": str(self.chance.randint(1, 60)),
                                 "LD_PRELOAD": f"{SHIM} {usual['LD_PRELOAD']}"}
        self.site.run("import", shop)
        self.site.environment = usual

    def block(self):
        self.site.run("block", *self.some_offer())

    def release(self):
        offline = self.site.sql("SELECT name, id FROM private_heads JOIN feeds USING (feed) WHERE offline ORDER BY 1, 2")
        self.site.run("unblock", *self.chance.choice(offline or [self.some_offer()]))

    def decide_match(self):
        self.site.run("match", self.chance.choice(["pin", "pin", "forbid", "clear"]), *self.some_offer(), "P0")

    def edit_or_merge(self):
        made = self.site.sql("SELECT product_id FROM made_products WHERE is_live ORDER BY 1") or [("none",)]
        product, = self.chance.choice(made)
        self.site.run("product", *self.chance.choice([("edit", product, "--category", "Pots"), ("merge", product, "P0")]))

    def change_catalog(self):
        at = self.chance.randint(1, ARTICLES - 1)
        self.products[at] = {**product(at), "id": self.chance.choice("PPQ") + str(at)}
        self.products.pop(at) if self.chance.random() < 0.3 else None
        self.site.write("catalog.csv", csv(list(self.products.values())))
        self.site.run("import", "catalog", status=0)

    def roll_back(self):
        shop = self.chance.choice(SHOPS)
        target = self.chance.choice(self.model.runs[shop][-5:])
        is_done = self.site.run("rollback", shop, target).returncode == 0  # Its versions may have been pruned.
        self.site.run("resume", shop)
        return (shop, target) if is_done else None

    def remove(self):
        self.site.run("remove", shop := self.chance.choice(SHOPS), "--yes", status=0)
        self.site.run("resume", shop, status=0)

    def back_up_or_restore(self):
        backup = self.site.folder / "backup.db"
        if not self.saved:
            self.site.run("backup", backup, status=0)
            self.saved = copy.deepcopy(self.model)
            return
        for path in self.site.state.glob("pricefeed.db*"):
            path.unlink()
        shutil.move(backup, self.site.state / "pricefeed.db")
        self.model, self.saved = self.saved, None
        for time in range(self.model.now + TICK, self.now + 1, TICK):  # The restored site knows only what the clock did.
            self.site.stop_clock(time)
            self.model.note(self.site, time)
        self.site.run("import", "catalog", status=0)

    def is_pruned(self):
        return not self.site.sql(f"SELECT 1 FROM batches WHERE pruned >= 0 AND committed_at <= {self.now - 35 * DAY}")

    def step(self, steps):
        self.site.stop_clock(self.now)
        if self.model.offers:
            self.model.note(self.site, self.now)
            self.site.run("import", "catalog", status=0)  # It reviews the markets that the clock has changed.
            self.model.note(self.site, self.now)
            rollback = self.chance.choice(steps)()
            self.model.note(self.site, self.now, rollback)
        else:
            self.site.run("import", status=0)
            self.model.note(self.site, self.now)
        self.now += TICK


@pytest.mark.parametrize("seed", (0, 1, 59) if EFFORT == 1 else range(20 * EFFORT))
def test_the_history_the_daily_prices_and_the_prior_prices_are_what_customers_saw(site, postgres, seed):
    def serve():
        with Api(site, months.site_settings + postgres.sink()):
            wait_until(months.is_pruned)
            wait_for_the_same(postgres, site, views=(*VIEWS, "moved_products"))

    months = Months(site, seed)
    steps = [months.round] * 14 + [months.roll_back, months.release, months.change_catalog] * 2 + [
        months.killed_import, months.block, months.decide_match, months.edit_or_merge, months.remove,
        months.back_up_or_restore, serve]
    for tick in range(TICKS + 1):
        months.step(steps if tick < TICKS else [serve])
        months.model.check(site)
    assert months.model.history() and any(months.model.kept_from.values())
    site.run("verify", status=0)


def published(site):
    """The offers, less two things that products from titles keep from their past. One is the id that their first shops
    gave them. The other is the page of a lone offer, which stays if its partner leaves after the product has grown."""
    rows, columns = site.sql_by_its_clock("SELECT * FROM published_offers ORDER BY shop, id",
                                          "SELECT name FROM pragma_table_info('published_offers')")
    offers = [{name: value for (name,), value in zip(columns, row)} for row in rows]
    pages = [one["product_id"] for one in offers]
    for one, page in zip(offers, pages):
        if str(page).startswith("made-"):
            one.update({"product_id": pages.index(page)} if pages.count(page) > 1
                       else {"product_id": None, "matched_by": None})
    return offers


@pytest.mark.parametrize("seed", (0, 143) if EFFORT == 1 else range(20 * EFFORT))
def test_the_order_of_the_shops_within_a_round_changes_nothing(site, tmp_path, seed):
    both = Months(site, seed, order=1), Months(Site(tmp_path / "shuffled"), seed, order=2)
    for _ in range(40):
        for months in both:
            months.step([months.round] * 8 + [months.block, months.release, months.change_catalog])
        assert published(both[0].site) == published(both[1].site)
