#include "import/catalog/gardener.hpp"

#include <algorithm>
#include <set>

#include "model/thresholds.hpp"
#include "rules/match/keys.hpp"

namespace pricefeed {

void GtinProductMaker::tend(MatchKey key, std::span<const OfferWithGtin> carriers) {
  const auto made = MadeProducts(store_).with_key(key);
  const std::vector<std::string> owners = owners_of(key);
  if (owners.size() == 1 && store_.product_keys().products_with(key_for(KeyOwner::pin, key)).empty()) {
    compare_sizes(key, carriers);
  }
  // A key that several products have matches no offer, until the catalogue is mended.
  if (owners.size() > 1 ||
      (made && (made->origin == MadeProduct::Origin::discarded || owners == std::vector{made->id}))) {
    return;
  }
  const std::string successor = !owners.empty() ? owners.front()
                                : made          ? product_by_part_number(carriers)
                                                : "";
  if (!successor.empty()) {
    if (made) {
      move(*made, successor);
    }
  } else if (!made || !made->is_live) {
    if (!grow(key, made, carriers) && made && !MadeProducts(store_).moved_to(made->id).empty()) {
      edit_.retire(*made, "");
    }
  } else if (made->origin == MadeProduct::Origin::grown) {
    grow(key, made, carriers);
  } else {
    compare_sizes(key_for(KeyOwner::made, key), carriers);
  }
}

// The verdicts come first, so that no misfit is on a new product's page for a moment.
void GtinProductMaker::commit(const Clock& clock) {
  apply_verdicts(store_, std::move(verdicts_), clock, stop_);
  if (edit_.has_changes()) {
    edit_.commit(clock());
  }
}

void GtinProductMaker::judge(std::span<const OfferWithGtin> carriers, const Objection& objection_to) {
  for (const OfferWithGtin& carrier : carriers) {
    const bool goes_by_gtin = name_of(carrier.kind) == "gtin" || carrier.kind == MatchKind::not_in_catalog ||
                              is_misfit(carrier.kind) || is_grouped(carrier.kind);
    const MatchKind kind =
        goes_by_gtin
            ? objection_to(testimony_of(store_, carrier.feed, carrier.version)).value_or(MatchKind::no_key)
            : MatchKind::no_key;
    const bool stands = is_misfit(kind) ? carrier.kind == kind || carrier.kind == MatchKind::grouped_misfit
                                        : !is_misfit(carrier.kind);
    if (Version version; !stands && store_.records().load_without_texts(carrier.version, version)) {
      verdicts_.push_back({carrier.record, version.row_with_texts(), kind});
    }
  }
}

/// Where the product states no size, it has that of most shops.
void GtinProductMaker::compare_sizes(MatchKey stored_key, std::span<const OfferWithGtin> carriers) {
  if (!store_.product_keys().size_under(stored_key).empty() ||
      (carriers.size() < 3 && std::ranges::none_of(carriers, is_misfit, &OfferWithGtin::kind))) {
    return;
  }
  const std::vector<ShopDescription> testimonies = testimonies_of(store_, carriers);
  judge(carriers, [&](const ShopDescription& offer) {
    return size_that_outvotes(offer.size, testimonies) ? std::optional(MatchKind::other_size) : std::nullopt;
  });
}

/// The products that a pin, or else the catalogue, gives the key.
std::vector<std::string> GtinProductMaker::owners_of(MatchKey key) {
  std::vector<std::string> pinned = store_.product_keys().products_with(key_for(KeyOwner::pin, key));
  return !pinned.empty() ? pinned : store_.product_keys().products_with(key);
}

/// The product that all these offers have by their brand and part number, if there is one.
std::string GtinProductMaker::product_by_part_number(std::span<const OfferWithGtin> carriers) {
  std::set<std::string> products;
  for (const OfferWithGtin& carrier : carriers) {
    if (carrier.kind != MatchKind::mpn) {
      return "";
    }
    products.insert(store_.records().head(carrier.record).product);
  }
  return products.size() == 1 ? *products.begin() : "";
}

/// A successor that is a made product may be leaving itself. Where pins lead in a circle, nothing moves.
void GtinProductMaker::move(const MadeProduct& made, std::string successor) {
  std::set passed{made.id};
  for (auto next = MadeProducts(store_).find(successor); next; next = MadeProducts(store_).find(successor)) {
    const std::vector<std::string> owners = owners_of(next->key);
    if (owners.size() != 1 || owners.front() == successor) {
      break;
    }
    if (!passed.insert(successor).second) {
      return;
    }
    successor = owners.front();
  }
  if (made.is_live || successor != MadeProducts(store_).moved_to(made.id)) {
    growth_.moved += made.is_live ? 1 : 0;
    edit_.retire(made, successor);
  }
}

/// A live product as it was before this round's shops renamed it.
Offer GtinProductMaker::settled_product(const std::string& id) {
  Version version = store_.records().current(edit_.feed(), id).value().version;
  for (Version older; store_.records().commit_of(version.id).time > now_ - settling_time &&
                      store_.records().load(version.previous, older) && !older.deleted;) {
    version = older;
  }
  return version.offer;
}

/// Returns whether the product is there afterwards.
bool GtinProductMaker::grow(MatchKey gtin, const std::optional<MadeProduct>& made,
                            std::span<const OfferWithGtin> carriers) {
  const bool is_live = made && made->is_live;
  const std::string id = made_id_of(gtin);
  if (!is_live &&
      (!min_shops_ || obstacle_to_product(gtin, carriers, *min_shops_) != WhyNoProduct::none ||
       store_.records().live(edit_.feed(), id))) {  // The catalogue may have given that id to something else.
    return false;
  }
  std::vector<ShopDescription> testimonies = testimonies_of(store_, carriers);
  Consensus consensus(testimonies);
  if (min_shops_ && consensus.is_placeholder()) {
    is_live ? edit_.retire(*made, "") : void();
    return false;
  }
  // One shop alone does not turn a product into another article.
  const bool is_alone = is_live && (carriers.empty() || carriers.front().feed == carriers.back().feed);
  const auto named = is_live ? std::optional(settled_product(id)) : std::nullopt;
  const std::vector<ShopDescription> as_named =
      named ? std::vector{ShopDescription(0, article_of(*named))} : std::vector<ShopDescription>();
  const bool is_edited = is_live && !MadeProducts(store_).edit_of(id).values.front().empty();
  if (min_shops_ && consensus.count_agreeing_shops() >= min_shops_ &&
      (!is_alone || is_edited || !Consensus(as_named).objection_to(*consensus.party().front()))) {
    Offer product = name_product(consensus.party());
    product.id = id;
    product.gtin = digits_of(gtin);
    edit_.put({id, gtin}, product);
    growth_.made += is_live ? 0 : 1;
  } else if (!is_live) {
    return false;
  } else if (!is_edited) {
    consensus = Consensus(as_named);
    if (min_shops_ && named->title != store_.records().live(edit_.feed(), id).value().title) {
      edit_.put({id, gtin}, *named);
    }
  }
  judge(carriers, [&](const ShopDescription& offer) { return consensus.objection_to(offer); });
  return true;
}

}  // namespace pricefeed
