#pragma once

#include "operate/actions/match_decisions.hpp"
#include "store/catalog/made_products.hpp"

// What the operator does to a made product. What cannot be done is a RequestError.
namespace pricefeed {

struct ProductOrder {
  std::string product;
  Signature by;
  Time time;
};

/// In the order of `ProductEdit::fields`. A value that is not given stays, and an empty one follows the shops
/// again.
using EditedValues = std::array<std::optional<std::string>, ProductEdit::fields.size()>;

Offer edit_product(Store& store, const Settings& settings, const ProductOrder& order,
                   const EditedValues& values);

/// Moves its offers, its decisions and its history to another product, to which its id then leads.
void merge_product(Store& store, const Settings& settings, const ProductOrder& order,
                   const std::string& into);

/// Takes it out of the catalogue, and keeps it from growing again.
void discard_product(Store& store, const Settings& settings, const ProductOrder& order);

/// Takes it out of the catalogue. Unless its `origin` is then `discarded`, it may grow again.
void withdraw_product(Store& store, const ProductOrder& order, MadeProduct::Origin origin);

}  // namespace pricefeed
