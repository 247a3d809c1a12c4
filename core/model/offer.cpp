#include "model/offer.hpp"

#include <array>
#include <limits>

#include "model/size_parser.hpp"

namespace pricefeed {

namespace {

constexpr std::array texts{&Offer::title,    &Offer::brand,         &Offer::gtin,         &Offer::mpn,
                           &Offer::currency, &Offer::delivery_time, &Offer::availability, &Offer::condition,
                           &Offer::url,      &Offer::image,         &Offer::category,     &Offer::description,
                           &Offer::extra};

}  // namespace

bool is_on_sale(const Offer& offer, Time time) {
  return offer.sale && offer.sale->start.value_or(time) <= time && offer.sale->end.value_or(never) > time;
}

Money price_at(const Offer& offer, Time time) {
  return is_on_sale(offer, time) ? offer.sale->price : offer.price;
}

Offer as_published(Offer offer, Time now) {
  if (is_on_sale(offer, now)) {
    offer.regular_price = offer.regular_price.value_or(offer.price);
    offer.price = offer.sale->price;
  }
  offer.sale.reset();
  return offer;
}

Money lowest_price(const Offer& offer, Time now) {
  return offer.sale && offer.sale->end.value_or(never) > now ? offer.sale->price : offer.price;
}

Size size_of(std::string_view title, const Size& content) {
  const bool is_one_piece = content.pieces() == 1 && content.unit == Unit::piece;  // It may be a box of ten.
  if (content.amount_e6 > 0 && !is_one_piece) {
    return content;
  }
  Size size = size_in_title(title);
  if (content.count > 1 && size.count == 0 && size.pieces() != content.count) {
    size.count = content.count;
    size.joint = size.amount_e6 > 0 ? Size::Joint::pack : Size::Joint::whole;
  }
  return size;
}

std::size_t footprint_of(const Offer& offer) {
  std::size_t bytes = offer.id.capacity();
  for (const auto text : texts) {
    bytes += (offer.*text).capacity();
  }
  return bytes;
}

Hash digest_of(const Offer& offer) {
  constexpr std::int64_t none = std::numeric_limits<std::int64_t>::min();
  const Sale sale = offer.sale.value_or(Sale{});
  const std::array numbers{
      offer.price.e4,
      offer.regular_price.value_or(Money{none}).e4,
      sale.price.e4,
      sale.start.value_or(never).time_since_epoch().count(),
      sale.end.value_or(never).time_since_epoch().count(),
      offer.shipping.value_or(Money{none}).e4,
      offer.stock.value_or(none),
  };
  Hash digest = hash_of({reinterpret_cast<const char*>(numbers.data()), sizeof numbers});
  for (const auto text : texts) {
    digest = hash_of(offer.*text, digest);
  }
  // The digests from formats 1 and 2 stay right.
  digest = offer.seller.empty() ? digest : hash_of(offer.seller, digest);
  if (!offer.content.empty() || !offer.variant_group.empty() || !offer.variant.empty()) {
    const std::array content{offer.content.amount_e6, std::int64_t{offer.content.count},
                             static_cast<std::int64_t>(offer.content.unit)};
    digest = hash_of({reinterpret_cast<const char*>(content.data()), sizeof content},
                     hash_of(offer.variant, hash_of(offer.variant_group, digest)));
  }
  return digest;
}

}  // namespace pricefeed
