#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/memory/hash.hpp"
#include "base/time/time.hpp"
#include "model/money.hpp"
#include "model/size.hpp"

namespace pricefeed {

/// The id of the feed that holds the site's products.
inline constexpr std::string_view catalog_id = "catalog";

struct Sale {
  Money price;
  std::optional<Time> start;
  std::optional<Time> end;  ///< The first moment without the sale.
};

/// What a record of a feed says. Empty text is a missing value. A product of the catalogue has the same
/// form, without a price and with all its GTINs joined by '|'.
struct Offer {
  std::string id;
  std::string title;
  std::string brand;
  std::string gtin;
  std::string mpn;
  Money price;
  std::optional<Money> regular_price;  ///< A higher price that `price` has replaced.
  std::optional<Sale> sale;
  std::string currency;
  std::optional<Money> shipping;
  std::string delivery_time;
  std::string availability;
  std::optional<std::int64_t> stock;
  std::string condition;
  std::string url;
  std::string image;
  std::string category;
  std::string description;
  std::string extra;          ///< A JSON object.
  std::string seller;         ///< On a marketplace.
  Size content;               ///< Of the whole pack.
  std::string variant_group;  ///< The shop's id for the family of variants.
  std::string variant;        ///< A JSON object, such as {"color": "red"}.
};

/// A row of the `published_offers` view.
struct PublishedOffer {
  std::string shop;
  Offer offer;  ///< At the price that holds now, so without a sale.
  std::string product_id;
  std::string matched_by;
  std::optional<Money> prior_price{};
};

bool is_on_sale(const Offer& offer, Time time);

inline bool is_sold_out(const Offer& offer) {
  return offer.availability == "out_of_stock";
}

/// What a customer pays at that time.
Money price_at(const Offer& offer, Time time);

/// The offer at the price that holds at that time, and so without a sale. The view chooses in the same way.
Offer as_published(Offer offer, Time now);

/// The least that it will cost from now on.
Money lowest_price(const Offer& offer, Time now);

/// Its content, or else the size in its title.
Size size_of(std::string_view title, const Size& content);
inline Size size_of(const Offer& offer) {
  return size_of(offer.title, offer.content);
}

/// The id of a seller's offer, where another seller has the plain one.
inline std::string id_with_seller(std::string_view id, std::string_view seller) {
  return std::string(id).append("@").append(seller);
}

/// The memory that its texts hold.
std::size_t footprint_of(const Offer& offer);

/// Differs when any value differs.
Hash digest_of(const Offer& offer);

}  // namespace pricefeed
