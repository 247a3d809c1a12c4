#include "operate/actions/product_editing.hpp"

#include "base/text/wording.hpp"
#include "feed/mapping/mapper.hpp"
#include "import/catalog/catalog_edit.hpp"
#include "import/catalog/growth.hpp"
#include "import/place/matching.hpp"
#include "model/request_error.hpp"
#include "operate/actions/product_decisions.hpp"
#include "store/records/bookmarks.hpp"

namespace pricefeed {
namespace {

struct LiveProduct {
  MadeProduct made;
  Offer values;
};

RequestError no_such_product(Store& store, const std::string& id) {
  const std::string successor = MadeProducts(store).moved_to(id);
  return successor.empty()
             ? RequestError("The catalogue has no product \"{}\".", printable(id))
             : RequestError("The product {} has moved to {}.", printable(id), printable(successor));
}

/// `remedy` says what to do in the catalogue's own feed.
LiveProduct live_made_product(Store& store, const ProductOrder& order, std::string_view remedy) {
  const std::string id = printable(order.product);
  const auto made = MadeProducts(store).find(order.product);
  const auto values = product_with(store, order.product);
  if (!values) {
    throw no_such_product(store, order.product);
  }
  if (!made || !made->is_live) {
    throw RequestError("{} is from the catalogue's own feed. {} it there.", id, remedy);
  }
  return {*made, *values};
}

/// Takes the same decision about each of these offers.
void decide_for_all(Store& store, const Settings& settings, std::span<const Head> offers,
                    MatchOrder::Verb verb, const ProductOrder& order) {
  for (const Head& offer : offers) {
    decide_match(store, settings,
                 {verb, store.feeds().at(offer.feed()).name, offer.id, order.product, order.by, order.time});
  }
}

template <class IsWanted>
std::vector<Head> offers_on(Store& store, const std::string& product, const IsWanted& is_wanted) {
  std::vector<Head> offers;
  store.records().for_each_on_product(product, [&](const Head& head) {
    head.digest&& is_wanted(head.match) ? offers.push_back(head) : void();
  });
  return offers;
}

}  // namespace

Offer edit_product(Store& store, const Settings& settings, const ProductOrder& order,
                   const EditedValues& values) {
  if (const auto& [title, brand, category, image] = values;
      brand) {  // Its offers stay, though their key is another.
    live_made_product(store, order, "Change");
    const auto goes_by_brand = [](MatchKind kind) { return kind == MatchKind::mpn; };
    decide_for_all(store, settings, offers_on(store, order.product, goes_by_brand), MatchOrder::Verb::pin,
                   order);
  }
  CatalogEdit catalog(store, 1);
  auto [made, product] = live_made_product(store, order, "Change");
  ProductEdit edit = MadeProducts(store).edit_of(made.id);
  std::vector<std::string> named;
  bool follows_shops_again = false;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (const auto field = ProductEdit::fields.at(at); values.at(at)) {
      std::string& value = edit.values.at(at) = cleaned_or(*values.at(at), "");
      collapse_spaces(value);
      if (field == &Offer::image && !value.empty() && !is_web_address(value)) {
        throw RequestError("The image \"{}\" is no address that starts with http:// or https://.",
                           printable(value));
      }
      product.*field = value.empty() && field == &Offer::title ? product.title : value;
      follows_shops_again = follows_shops_again || value.empty();
      named.emplace_back(ProductEdit::names.at(at));
    }
  }
  if (named.empty()) {
    throw RequestError("Nothing is to change. Give a new title, brand, category or image.");
  }
  catalog.put(made, product, edit);
  catalog.commit(order.time, [&, key = made.key] {
    store.overrides().add(catalog.feed(),
                          {Action::product_edit, order.by, order.time, order.product, listed(named)});
    // These two make the growth look at the product again.
    if (follows_shops_again) {
      key > 0 ? Bookmarks(store, Bookmarks::Work::growth).set(Bookmarks::whole_site, std::nullopt)
              : MadeProducts(store).note_deserted(order.product, "");
    }
  });
  return product;
}

// The offers that its GTIN has brought follow a pin for that GTIN, and the others get pins of their own.
void merge_product(Store& store, const Settings& settings, const ProductOrder& order,
                   const std::string& into) {
  const auto check = [&] {
    if (into == order.product || !product_with(store, into)) {
      throw into == order.product ? RequestError("A product cannot be merged into itself.")
                                  : no_such_product(store, into);
    }
    return live_made_product(store, order, "Merge");
  };
  const MatchKey gtin = std::max<MatchKey>(check().made.key, 0);
  const auto needs_pin = [](MatchKind kind) { return name_of(kind) != "gtin" && name_of(kind) != "pin"; };
  decide_for_all(store, settings, offers_on(store, order.product, needs_pin), MatchOrder::Verb::pin, order);
  std::vector<Head> misfits;
  if (gtin != 0) {
    store.records().for_each_with_key(gtin, [&](const Head& head) {
      head.digest&& is_misfit(head.match) ? misfits.push_back(head) : void();
    });
  }
  decide_for_all(store, settings, misfits, MatchOrder::Verb::forbid, order);

  CatalogEdit catalog(store, 1);
  auto [made, product] = check();
  const bool pins_gtin =
      gtin != 0 && store.product_keys().products_with(key_for(KeyOwner::pin, gtin)).empty();
  made.key = gtin;
  catalog.retire(made, into);
  if (pins_gtin) {
    catalog.changes().added.add(key_for(KeyOwner::pin, gtin), into, size_of(product));
  }
  catalog.commit(order.time, [&] {
    if (pins_gtin) {
      store.decisions().put(catalog.feed(),
                            {digits_of(gtin), into, true, order.by, order.time, {"", "", "", {gtin, 0}}});
    }
    store.overrides().add(catalog.feed(), {Action::product_merge, order.by, order.time, order.product, into});
  });
}

void discard_product(Store& store, const Settings& settings, const ProductOrder& order) {
  live_made_product(store, order, "Remove");
  // That keeps its offers from being grouped again.
  decide_for_all(store, settings, offers_on(store, order.product, is_grouped), MatchOrder::Verb::forbid,
                 order);
  withdraw_product(store, order, MadeProduct::Origin::discarded);
}

void withdraw_product(Store& store, const ProductOrder& order, MadeProduct::Origin origin) {
  CatalogEdit catalog(store, 1);
  if (auto made = MadeProducts(store).find(order.product)) {
    made->origin = origin;
    catalog.retire(*made, "");
  }
  catalog.commit(order.time, [&] {
    store.overrides().add(catalog.feed(), {Action::match_discard, order.by, order.time, order.product});
  });
}

}  // namespace pricefeed
