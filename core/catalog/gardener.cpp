#include "catalog/gardener.hpp"

#include <algorithm>
#include <set>

namespace pricefeed {

void Gardener::tend(MatchKey key, std::span<const Carrier> carriers) {
  const auto made = MadeProducts(store_).with_key(key);
  const std::vector<std::string> owners = owners_of(key);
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
      retire(*made, "");
    }
  } else if (made->origin == MadeProduct::Origin::grown) {
    grow(key, made, carriers);
  }
}

void Gardener::commit(Time now) {
  if (has_changed_) {
    edit_.commit(now);
  }
}

/// The products that a pin, or else the catalogue, gives the key.
std::vector<std::string> Gardener::owners_of(MatchKey key) {
  std::vector<std::string> pinned = store_.product_keys().products_with(key_for(KeyOwner::pin, key));
  return !pinned.empty() ? pinned : store_.product_keys().products_with(key);
}

/// The product that all these offers have by their brand and part number, if there is one.
std::string Gardener::product_by_part_number(std::span<const Carrier> carriers) {
  std::set<std::string> products;
  for (const Carrier& carrier : carriers) {
    if (carrier.kind != MatchKind::mpn) {
      return "";
    }
    products.insert(store_.records().head(carrier.record).product);
  }
  return products.size() == 1 ? *products.begin() : "";
}

/// A successor that is a made product may be leaving itself. Where pins lead in a circle, nothing moves.
void Gardener::move(const MadeProduct& made, std::string successor) {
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
    retire(made, successor);
  }
}

void Gardener::retire(const MadeProduct& made, const std::string& successor) {
  edit_.retire(made, successor);
  has_changed_ = true;
}

/// Returns whether it has made or renamed the product.
bool Gardener::grow(MatchKey gtin, const std::optional<MadeProduct>& made,
                    std::span<const Carrier> carriers) {
  const bool is_live = made && made->is_live;
  if (!grows_ || carriers.empty() || (!is_live && obstacle_to_product(gtin, carriers) != Obstacle::none)) {
    return false;
  }
  Offer product;
  product.id = made_id_of(gtin);
  const auto before = store_.records().live(edit_.feed(), product.id);
  if (before && !is_live) {  // The catalogue has given that id to something else.
    return false;
  }
  const Consensus consensus = consensus_of(testimonies_of(store_, carriers), before ? before->title : "");
  if (consensus.kind == Consensus::Kind::placeholder && is_live) {
    retire(*made, "");
  }
  product.gtin = digits_of(gtin);
  product.title = consensus.title;
  product.brand = consensus.brand;
  product.category = consensus.category;
  if (consensus.kind != Consensus::Kind::agreed || (before && digest_of(*before) == digest_of(product))) {
    return false;
  }
  edit_.put({product.id, gtin}, product);
  growth_.made += is_live ? 0 : 1;
  return has_changed_ = true;
}

}  // namespace pricefeed
