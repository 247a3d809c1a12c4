"""A reference model of the history. It notes what `published_offers` shows at each tick, and works the rest out."""

import collections
import dataclasses
import itertools

from market_days import DAY, day_of

SHOWN = """SELECT shop, id, price, currency, 2 * (availability IS 'out_of_stock') + (condition IS 'used'), prior_price
           FROM published_offers"""
# Which run a price is from, and which product an offline offer belongs to, cannot be seen in the views.
STORED = """SELECT name, h.id, product_id, h.gtin, offline, sale_end, price / 1e4, sale_price / 1e4, (
              SELECT run FROM batches WHERE first_version <= version ORDER BY first_version DESC LIMIT 1)
            FROM private_heads h JOIN feeds USING (feed) JOIN versions USING (version) WHERE name <> 'catalog'"""
RUNS = """SELECT name, run FROM runs JOIN feeds USING (feed) WHERE outcome = 'published'
          OR run IN (SELECT run FROM overrides) ORDER BY run"""
KEPT = "SELECT name, history_from FROM feeds"


@dataclasses.dataclass
class Note:
    time: int
    shown: tuple  # The price, its currency and its rank; empty while the offer is offline.
    run: int  # The run that brought it about.
    starts_article: bool = False
    former_product: str = None
    is_by_clock: bool = False
    is_release: bool = False  # The other shops let a withheld price back online.


@dataclasses.dataclass
class Offer:
    notes: list = dataclasses.field(default_factory=list)
    product: str = None
    gtin: str = None
    is_stored: bool = False
    absurd: int = 0
    implausible_in: int = 0  # The run of its version, while the other shops withhold that.
    judged_in: int = 0  # The run that last withheld it by its own price, or released it.


class Model:
    def __init__(self):
        self.offers, self.now = collections.defaultdict(Offer), None
        self.known_since, self.prior_prices, self.kept_from, self.moves = {}, {}, {}, {}
        self.runs = collections.defaultdict(list)
        self.undone, self.undone_after = collections.defaultdict(set), {}

    def note(self, site, now, rollback=None):
        """The first note of a tick is of what the clock has done. `rollback` is a shop and the run that it is back at."""
        shown, stored, runs, kept, moves, products = site.sql_by_its_clock(
            SHOWN, STORED, RUNS, KEPT, "SELECT * FROM moved_products", "SELECT product_id FROM private_products")
        is_by_clock = now != self.now
        self.now, self.kept_from = now, dict(kept)
        self.prior_prices = {row[:2]: row[5] for row in shown}
        new_runs = self.note_runs(runs, rollback)
        shown, stored = {row[:2]: row[2:5] for row in shown}, {row[:2]: row[2:] for row in stored}
        for key in {*self.offers, *stored}:
            shop, offer = key[0], self.offers[key]
            product, gtin, offline, sale_end, *prices, run = stored.get(key, (None, None, 0, 0, 0))
            last = offer.notes[-1] if offer.notes else Note(0, None, 0)
            is_judged = offline & 3 != offer.absurd and (shown.get(key, ()) != last.shown or (sale_end or 0) > now)
            if is_judged or (rollback and rollback[0] == shop and last.run in self.undone[shop]):
                offer.judged_in = new_runs.get(shop, 0)
            is_release, offer.implausible_in = offer.implausible_in == run, run if offline & 12 else 0
            run = max([last.run, *{run, offer.judged_in} - self.undone[shop]])
            is_other_article = bool(not rollback and gtin and offer.gtin and gtin != offer.gtin)
            note = Note(now, shown.get(key, ()), run, is_other_article, offer.product, is_by_clock, is_release)
            if key not in stored and offer.is_stored:  # It was pruned.
                offer.notes.append(Note(now, (), 0, True, offer.product))
            elif note.shown != last.shown or is_other_article or last.run in self.undone[shop]:
                is_overruled = offline & 12 and not note.shown and last.shown and last.shown[0] in prices
                self.add(offer.notes, note, self.undone[shop], is_overruled)
            offer.product, offer.absurd, offer.is_stored = product, offline & 3, key in stored
            offer.gtin = (gtin or offer.gtin) if offer.is_stored else None
        self.products = {product for product, in products}
        self.follow_moves(dict(moves), self.products)

    @staticmethod
    def add(notes, note, undone, is_overruled):
        """What lasts no second is not noted, unless it is a price that a shop has just sent and the others let pass."""
        if notes and (last := notes[-1]).time == note.time and (
                last.is_by_clock or (last.run not in undone and (not last.shown or is_overruled or last.is_release))):
            if notes.pop().starts_article:
                note.starts_article, note.former_product = True, last.former_product
        if not notes or notes[-1].shown != note.shown or notes[-1].run in undone or note.starts_article:
            notes.append(note)

    def note_runs(self, runs, rollback):
        new_runs = {shop: run for shop, run in runs if run not in self.runs[shop]}
        if rollback:
            shop, target = rollback
            self.undone[shop] = self.undone_after[target] | {run for run in self.runs[shop] if run > target}
        for shop, run in runs:
            if run not in self.runs[shop]:
                self.runs[shop].append(run)
                self.undone_after[run] = self.undone[shop]
                self.known_since.setdefault(shop, self.now)
        return new_runs

    def follow_moves(self, moves, products):
        fresh = dict(moves.items() - self.moves.items())
        fresh |= {gone: made for made, gone in sorted(self.moves.items(), reverse=True)
                  if made in products and gone not in products}
        for offer in self.offers.values():
            offer.product = fresh.get(offer.product, offer.product)
            for note in offer.notes:
                note.former_product = fresh.get(note.former_product, note.former_product)
        self.moves = moves

    def stays(self, key):
        """The offer's notes less what was rolled back, each with its end."""
        notes = [Note(note.time, (), 0) if note.run in self.undone[key[0]] else note for note in self.offers[key].notes]
        return list(zip(notes, [note.time for note in notes[1:]] + [self.now + 1]))

    def history(self):
        rows = []
        for key in self.offers:
            for price, group in itertools.groupby(self.stays(key), lambda stay: stay[0].shown[:2]):
                stays, kept_from = list(group), self.kept_from[key[0]]
                if price and (until := stays[-1][1]) > kept_from:
                    rows.append((*key, *price, max(stays[0][0].time, kept_from), until if until <= self.now else None))
        return sorted(rows, key=str)

    def daily_prices(self, products):
        days = collections.defaultdict(list)
        for key, offer in self.offers.items():
            product = offer.product
            for note, until in reversed(self.stays(key)):
                last_day = max(note.time, until - 1) // DAY
                for day in range(note.time // DAY, last_day + 1) if note.shown and product in products else ():
                    price, currency, rank = note.shown
                    days[product, currency, day_of(day * DAY)].append((rank, price, key))
                product = note.former_product if note.starts_article else product
        return sorted((*day, min(seen)[1], len({key for *_, key in seen})) for day, seen in days.items())

    def prior_price(self, key):
        stays = self.stays(key)
        stays = stays[max((at for at, (note, _) in enumerate(stays) if note.starts_article), default=0):]
        price = stays[-1][0].shown[:2]
        while stays and stays[-1][0].shown[:2] == price:
            began = stays.pop()[0].time
        if began - 30 * DAY < self.known_since[key[0]]:
            return None
        return min((note.shown[0] for note, until in stays if until > began - 30 * DAY and note.shown[1:2] == price[1:]),
                   default=None)

    def check(self, site):
        history, daily = site.sql_by_its_clock("SELECT * FROM price_history", "SELECT * FROM product_prices_daily")
        assert sorted(history, key=str) == self.history()
        assert sorted(daily) == self.daily_prices(self.products)
        assert self.prior_prices == {key: self.prior_price(key) for key in self.prior_prices}
