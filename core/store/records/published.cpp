#include "store/records/published.hpp"

#include "store/sqlite/database.hpp"

#define SELECT_PUBLISHED                                                                               \
  "SELECT shop, id, title, brand, gtin, mpn, price_e4, regular_price_e4, currency, shipping_e4, "      \
  "delivery_time, "                                                                                    \
  "availability, stock, condition, url, image, category, description, extra, product_id, matched_by, " \
  "seller, round(prior_price * 1e4), round(content * 1e6), content_unit, pack_count, variant_group, "  \
  "variant FROM published_offers "

namespace pricefeed {

namespace {

void visit_all(Rows&& rows, const Published::Visit& visit) {
  PublishedOffer row;
  Offer& offer = row.offer;
  std::string_view unit;
  while (rows.next(row.shop, offer.id, offer.title, offer.brand, offer.gtin, offer.mpn, offer.price,
                   offer.regular_price, offer.currency, offer.shipping, offer.delivery_time,
                   offer.availability, offer.stock, offer.condition, offer.url, offer.image, offer.category,
                   offer.description, offer.extra, row.product_id, row.matched_by, offer.seller,
                   row.prior_price, offer.content.amount_e6, unit, offer.content.count, offer.variant_group,
                   offer.variant)) {
    offer.content.unit = unit_named(unit);
    visit(row);
  }
}

}  // namespace

void Published::for_each(std::string_view shop, const Visit& visit) {
  // Shop by shop the index gives the order. For the whole site at once, SQLite would sort it in memory.
  for (const std::string& name : shop.empty()
                                     ? database_.all<std::string>("SELECT name FROM feeds ORDER BY name")
                                     : std::vector{std::string(shop)}) {
    visit_all(database_.query(SELECT_PUBLISHED "WHERE shop = ? ORDER BY id", name), visit);
  }
}

void Published::for_each_of_product(std::string_view product, const Visit& visit) {
  visit_all(database_.query(SELECT_PUBLISHED "WHERE product_id = ?", product), visit);
}

std::int64_t Published::count(const FeedState& feed) {
  return database_.find<std::int64_t>("SELECT offers FROM published_shops WHERE shop = ?", feed.name)
      .value_or(feed.offers);
}

}  // namespace pricefeed
