#include "store/published.hpp"

#include "store/database.hpp"

#define SELECT_PUBLISHED                                                                              \
  "SELECT shop, id, title, brand, gtin, mpn, price_e4, regular_price_e4, currency, shipping_e4, "     \
  "delivery_time, "                                                                                   \
  "availability, stock, condition, url, image, category, description, extra, product_id, matched_by " \
  "FROM published_offers "

namespace pricefeed {

void Published::for_each(std::string_view shop, const std::function<void(const PublishedOffer&)>& visit) {
  Rows rows = shop.empty() ? database_.query(SELECT_PUBLISHED "ORDER BY shop, id")
                           : database_.query(SELECT_PUBLISHED "WHERE shop = ? ORDER BY id", shop);
  PublishedOffer row;
  Offer& offer = row.offer;
  while (rows.next(row.shop, offer.id, offer.title, offer.brand, offer.gtin, offer.mpn, offer.price,
                   offer.regular_price, offer.currency, offer.shipping, offer.delivery_time,
                   offer.availability, offer.stock, offer.condition, offer.url, offer.image, offer.category,
                   offer.description, offer.extra, row.product_id, row.matched_by)) {
    visit(row);
  }
}

}  // namespace pricefeed
