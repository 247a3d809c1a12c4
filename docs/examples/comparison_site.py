#!/usr/bin/env python3
"""A small comparison site on pricefeed's views: the day's drops, a category, and a product page with its chart.

Usage: comparison_site.py DATABASE CURRENCY PORT
"""

import sqlite3
import sys
from collections.abc import Iterable
from contextlib import closing
from datetime import date
from html import escape
from pathlib import Path
from urllib.parse import parse_qsl, urlencode
from wsgiref.simple_server import make_server
from wsgiref.types import StartResponse, WSGIEnvironment


class Html(str):
    """Text that is markup already. All other text may come from a shop, and is escaped."""


def tag(name: str, *children: object, **attributes: object) -> Html:
    inside = "".join(child if isinstance(child, Html) else escape(str(child)) for child in children if child is not None)
    written = "".join(f' {key}="{escape(str(value))}"' for key, value in attributes.items())
    return Html(f"<{name}{written}>{inside}</{name}>")


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Html:
    return tag("table", tag("tr", *(tag("th", heading) for heading in headings)),
               *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))


def link(text: str, **query: str) -> Html:
    return tag("a", text, href="/?" + urlencode(query))


def chart(days: list[tuple[str, float]]) -> Html:
    """A dot for each day's lowest price, so a day without offers is a gap."""
    first, last = (date.fromisoformat(days[end][0]) for end in (0, -1))
    highest = max(price for _, price in days) or 1
    dots = (tag("circle", tag("title", f"{day}: {price:.2f}"), r=3, cy=round(195 - 190 * price / highest),
                cx=round(5 + 590 * (date.fromisoformat(day) - first).days / max((last - first).days, 1)))
            for day, price in days)
    return tag("figure", tag("svg", *dots, width=600, height=200),
               tag("figcaption", f"The lowest price of each day from {first} to {last}, on a scale of 0 to {highest:.2f}"))


class Pages:
    def __init__(self, database: sqlite3.Connection, currency: str) -> None:
        self.database = database
        self.currency = currency

    def rows(self, query: str, key: str = "") -> list[sqlite3.Row]:
        return self.database.execute(query, {"currency": self.currency, "key": key}).fetchall()

    def money(self, amount: float | None, per: str | None = None) -> str:
        return "" if amount is None else f"{amount:.2f} {self.currency}" + (f"/{per}" if per else "")

    def home(self) -> list[Html]:
        drops = self.rows("""SELECT product_id, title, previous_price, lowest_price FROM product_price_drops
                             WHERE currency = :currency ORDER BY ratio LIMIT 20""")
        # This one reads every product. A large site has its own list of categories.
        categories = self.rows("""SELECT DISTINCT category FROM published_products
                                  WHERE currency = :currency AND category IS NOT NULL ORDER BY category""")
        return [tag("h1", "Today's drops"),
                table(["Product", "Yesterday", "Now"],
                      ([link(title or key, product=key), self.money(before), self.money(now)]
                       for key, title, before, now in drops)),
                tag("h2", "Categories"), tag("ul", *(tag("li", link(name, category=name)) for name, in categories))]

    def category(self, name: str) -> list[Html]:
        products = self.rows("""SELECT product_id, title, lowest_price, lowest_unit_price, content_unit, shops
                                FROM published_products WHERE category = :key AND currency = :currency
                                ORDER BY lowest_price LIMIT 50""", name)
        if not products:
            return []
        return [tag("h1", name),
                table(["Product", "From", "Unit price", "Shops"],
                      ([link(title or key, product=key), self.money(price), self.money(per_unit, unit), shops]
                       for key, title, price, per_unit, unit, shops in products))]

    def product(self, key: str) -> list[Html]:
        titles = self.rows("SELECT title FROM published_products WHERE product_id = :key AND currency = :currency", key)
        if not titles:
            return []
        offers = self.rows("""SELECT s.name, o.url, o.price, o.shipping, o.prior_price, o.availability
                              FROM published_offers o JOIN published_shops s ON s.shop = o.shop
                              WHERE o.product_id = :key AND o.currency = :currency
                              ORDER BY coalesce(o.availability, '') = 'out_of_stock', o.price_e4""", key)
        days = self.rows("""SELECT day, lowest_price FROM product_prices_daily
                            WHERE product_id = :key AND currency = :currency ORDER BY day""", key)
        return [tag("h1", titles[0][0] or key),
                table(["Shop", "Price", "Shipping", "Reduced from", "Availability"],
                      ([tag("a", shop, href=url) if url else shop, self.money(price), self.money(shipping),
                        self.money(prior) if prior and prior > price else "", availability]
                       for shop, url, price, shipping, prior, availability in offers)),
                *([chart([(day, price) for day, price in days])] if days else [])]

    def moved_to(self, key: str) -> str | None:
        moves = self.rows("SELECT moved_to FROM moved_products WHERE product_id = :key", key)
        return str(moves[0][0]) if moves else None


def serve(path: Path, currency: str, port: int) -> None:
    def answer(request: WSGIEnvironment, start: StartResponse) -> list[bytes]:
        query = dict(parse_qsl(request["QUERY_STRING"]))
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True, timeout=5)) as database:
            database.execute("BEGIN")  # All queries of a page see the same moment.
            pages = Pages(database, currency)
            if "product" in query and (target := pages.moved_to(query["product"])):
                start("301 Moved Permanently", [("Location", "/?" + urlencode({"product": target}))])
                return []
            body = (pages.product(query["product"]) if "product" in query
                    else pages.category(query["category"]) if "category" in query else pages.home())
        start("200 OK" if body else "404 Not Found", [("Content-Type", "text/html; charset=utf-8")])
        page = tag("html", tag("title", "Prices"), link("Home"), *body or [tag("h1", "Nothing is on offer here")])
        return [f"<!doctype html>{page}".encode()]

    make_server("127.0.0.1", port, answer).serve_forever()


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    serve(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
