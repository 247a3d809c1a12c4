#include "operate/actions/product_decisions.hpp"

#include <fmt/core.h>

#include "import/catalog/catalog_edit.hpp"
#include "import/catalog/growth.hpp"
#include "import/place/matching.hpp"
#include "model/gtin.hpp"
#include "model/request_error.hpp"
#include "operate/inspect/status.hpp"
#include "rules/match/consensus.hpp"
#include "rules/match/keys.hpp"

namespace pricefeed {

namespace {

StoredRecord live_offer(Store& store, const std::string& shop, const std::string& offer) {
  auto record = store.records().current(store.feeds().state_of(shop).key, offer_named(store, shop, offer));
  if (!record || record->version.deleted) {
    throw RequestError("{} no longer offers {}.", shop, printable(offer));
  }
  return std::move(*record);
}

/// The product gets one of the offer's codes, by which other offers find it, unless that code says something
/// already.
MadeProduct choose_id(Store& store, const std::string& shop, const StoredRecord& record, Offer& product) {
  const Offer& offer = record.version.offer;
  const MatchKeys keys = record.head.keys;
  const bool are_free =
      products_for(store, std::array{Placement{.keys = keys, .needs_match = true}}).match(keys).kind ==
      MatchKind::not_in_catalog;
  if (are_free && is_public_gtin(keys.gtin) && !product_with(store, made_id_of(keys.gtin))) {
    product.gtin = digits_of(keys.gtin);
    return {product.id = made_id_of(keys.gtin), keys.gtin, MadeProduct::Origin::created};
  }
  const bool takes_part = are_free && keys.part != 0 && product.brand == offer.brand;
  product.mpn = takes_part ? offer.mpn : "";
  for (Hash name = takes_part ? static_cast<Hash>(keys.part)
                              : hash_of(offer.title, hash_of(offer.id, hash_of(shop)));
       ; name = hash_of(product.id, name)) {
    product.id = made_id_from(name);
    if (!product_with(store, product.id)) {
      return {product.id, takes_part ? keys.part : 0, MadeProduct::Origin::created};
    }
  }
}

}  // namespace

std::string cleaned_or(const std::string& typed, const std::string& fallback) {
  if (find_invalid_utf8(typed) != std::string::npos) {
    throw RequestError("\"{}\" is not written in UTF-8.", printable(typed));
  }
  std::string text;
  assign_clean(text, typed);
  return text.empty() ? fallback : text;
}

std::string gtin_of_offer(Store& store, const std::string& shop, const std::string& offer) {
  const MatchKey gtin = live_offer(store, shop, offer).head.keys.gtin;
  if (gtin == 0) {
    throw RequestError("{} {} has no valid GTIN.", shop, printable(offer));
  }
  return digits_of(gtin);
}

std::string decide_gtin(Store& store, const MatchOrder& order) {
  const auto parsed = Gtin::parse(order.offer);
  const MatchKey gtin = parsed ? parsed->number() : 0;
  const bool pins = order.verb == MatchOrder::Verb::pin;
  if (order.verb == MatchOrder::Verb::forbid) {
    throw RequestError("A GTIN can be pinned for all shops, but not forbidden.");
  }
  if (!is_public_gtin(gtin)) {
    throw RequestError("{} is {}, so it names no one article in all shops.", printable(order.offer),
                       parsed ? "a filler or a number for use inside one shop" : "no valid GTIN");
  }
  std::string digits = digits_of(gtin);
  CatalogEdit edit(store, 0);
  const std::vector<Decision> before = store.decisions().of(edit.feed(), digits);
  if (pins && !product_with(store, order.product)) {
    throw RequestError("The catalogue has no product \"{}\".", printable(order.product));
  }
  if (!pins && before.empty()) {
    throw RequestError("The GTIN {} is not pinned.", digits);
  }
  if (order.is_from_file && !before.empty() && before.front().time > order.time) {
    throw RequestError("The GTIN {} has meanwhile been pinned to {}.", digits,
                       printable(before.front().product));
  }
  const MatchKey key = key_for(KeyOwner::pin, gtin);
  if (const auto old = store.product_keys().products_with(key); !pins || old != std::vector{order.product}) {
    for (const std::string& product : old) {
      edit.changes().removed.add(key, product);
    }
    if (pins) {
      edit.changes().added.add(key, order.product);
    }
  }
  edit.commit(system_now(), [&] {
    store.decisions().remove(edit.feed(), digits, "");
    if (pins) {
      store.decisions().put(edit.feed(),
                            {digits, order.product, true, order.by, order.time, {"", "", "", {gtin, 0}}});
    }
    store.overrides().add(edit.feed(), {pins ? Action::match_pin : Action::match_clear, order.by, order.time,
                                        "GTIN " + digits, order.product});
  });
  return digits;
}

Offer create_product(Store& store, const Settings& settings, MatchOrder order, const Offer& wanted) {
  require_shop(store, settings, order.shop);
  const FeedKey feed = store.feeds().state_of(order.shop).key;
  Offer product;
  {
    CatalogEdit edit(store, 1);
    const StoredRecord record = live_offer(store, order.shop, order.offer);
    const Offer& offer = record.version.offer;
    order.offer = offer.id;
    if (!record.head.product.empty() && name_of(record.head.match) != "title") {
      throw RequestError("{} {} is product {} already. If that is wrong, forbid it first.", order.shop,
                         printable(offer.id), printable(record.head.product));
    }
    product.title = cleaned_or(wanted.title, offer.title);
    product.brand = cleaned_or(wanted.brand, offer.brand);
    product.category = cleaned_or(wanted.category, offer.category);
    if (product.title.empty()) {
      throw RequestError("{} {} has no title. Give the product one.", order.shop, printable(offer.id));
    }
    const MadeProduct made = choose_id(store, order.shop, record, product);
    edit.put(made, product, ProductEdit{});  // No edit of an earlier product with that id holds.
    edit.commit(system_now(), [&] {
      store.overrides().add(feed, {Action::match_create, order.by, order.time, offer.id, product.id});
    });
  }
  if (store.records().head(feed, order.offer).value_or(Head{}).product != product.id) {
    decide_match(store, settings,
                 {MatchOrder::Verb::pin, order.shop, order.offer, product.id, order.by, order.time});
  }
  return product;
}

}  // namespace pricefeed
