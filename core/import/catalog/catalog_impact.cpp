#include "import/catalog/catalog_impact.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "import/place/matching.hpp"
#include "import/place/place.hpp"
#include "model/thresholds.hpp"
#include "rules/match/keys.hpp"
#include "rules/match/title.hpp"
#include "store/catalog/made_products.hpp"
#include "store/records/record_writer.hpp"

namespace pricefeed {

void note_product_change(CatalogChanges& changes, const BrandAliases& aliases, const Offer* before,
                         const Offer& after, bool is_removed, KeyOwner old_owner, KeyOwner new_owner) {
  const auto old_keys =
      before != nullptr ? keys_of_product(*before, aliases, old_owner) : std::vector<MatchKey>();
  const auto new_keys = keys_of_product(after, aliases, new_owner);
  changes.note_keys(after.id, old_keys, before != nullptr ? size_of(*before) : Size{}, new_keys,
                    size_of(after));
  const auto identity = [](const Offer& product) {
    return std::tie(product.title, product.brand, product.gtin, product.mpn, product.content);
  };
  changes.has_categories = changes.has_categories || !after.category.empty();
  changes.has_new_products = changes.has_new_products || before == nullptr;
  if (before != nullptr && (is_removed || identity(*before) != identity(after))) {
    changes.altered.insert(after.id);
  }
  const bool has_other_codes = old_owner == new_owner && !old_keys.empty() && !new_keys.empty() &&
                               std::ranges::find_first_of(old_keys, new_keys) == old_keys.end();
  if (is_removed || (before != nullptr && has_other_codes &&
                     !is_same_article({"", before->title, ""}, {"", after.title, ""}))) {
    changes.gone.insert(after.id);
  }
}

void complete_changes(Store& store, CatalogChanges& changes) {
  changes.has_own_keys = changes.has_own_keys || store.product_keys().has_own();
  for (const std::string& product : changes.gone) {
    for (const MatchKey gtin :
         changes.has_own_keys ? store.decisions().gtins_pinned_to(product) : std::vector<MatchKey>()) {
      changes.removed.add(key_for(KeyOwner::pin, gtin), product);
      if (const auto successor = changes.successor_of(product)) {
        changes.added.add(key_for(KeyOwner::pin, gtin), *successor,
                          store.product_keys().size_under(key_for(KeyOwner::pin, gtin)));
      }
    }
  }
  changes.seal();
}

bool could_move(const CatalogChanges& changes, const Head& offer) {
  const bool is_keyless = is_own_pin(offer.match) || offer.match == MatchKind::title;
  return offer.digest &&
         (changes.touches(offer.keys) || (is_keyless && changes.altered.contains(offer.product)) ||
          (is_grouped(offer.match) && changes.gone.contains(offer.product)));
}

/// Visits, once each, the offers that the indexes lead to from the changed keys and products.
static void look_up_concerned(Store& store, const CatalogChanges& changes, const Records::VisitHead& visit) {
  std::set<RecordNumber> seen;
  const Records::VisitHead visit_once = [&](const Head& head) {
    seen.insert(head.record).second ? visit(head) : void();
  };
  std::set<std::string, std::less<>> products = changes.altered;
  const auto look_up = [&](MatchKey stored, std::string_view) {
    for (const MatchKey key : keys_decided_by(stored)) {
      if (key != 0) {
        store.records().for_each_with_key(key, visit_once);
        store.product_keys().for_each_with(
            key, [&](MatchKey, std::string_view owner, const Size&) { products.emplace(owner); });
      }
    }
  };
  changes.added.for_each(look_up);
  changes.removed.for_each(look_up);
  for (const std::string& product : products) {
    store.records().for_each_on_product(product, visit_once);
  }
}

void CatalogImpact::refresh(Store& store, const CatalogChanges& changes, Time now, bool uses_indexes) {
  can_move_ = changes.can_move_offers();
  if (is_current(store)) {
    return;
  }
  std::map<FeedKey, Placements> found;
  for (const FeedKey shop :
       store.feeds().shops_changed_after(std::exchange(commits_, store.feeds().generations().commits))) {
    found.try_emplace(shop, Placements{shop, now});
  }
  const Records::VisitHead consider = [&](const Head& head) {
    if (const auto offers = found.find(head.feed()); offers != found.end() && could_move(changes, head)) {
      offers->second.add(head).needs_match = true;
    }
  };
  const auto lookups =
      static_cast<std::int64_t>(changes.added.size() + changes.removed.size() + changes.altered.size());
  const bool scans = !uses_indexes || lookups * threshold::heads_per_lookup_on_all_shelves >
                                          store.feeds().site_counts().offers + 1000;
  if (!scans) {
    look_up_concerned(store, changes, consider);
  }
  for (auto& [shop, offers] : found) {
    if (scans) {
      store.records().for_each_head(shop, consider);
    }
    offers.sort();
    if (!offers.records.empty()) {
      place(store, offers, {.pending_catalog = &changes, .keeps_title_matches = true});
    }
    by_shop_[shop] = std::move(offers);
  }

  undone_ = 0;
  for (const auto& [shop, offers] : by_shop_) {
    undone_ += std::ranges::count_if(offers.records, [&](const Placement& offer) {
      // To go from a made product to one in the catalogue is no loss, and nor is to leave a page of another
      // size.
      return offer.was == Presence::usable && offer.was_matched && offer.has_new_product &&
             !is_misfit(offer.match) &&
             !(changes.has_own_keys && offer.is_matched() &&
               MadeProducts(store).find(store.records().head(offer.record).product));
    });
  }
}

void CatalogImpact::apply(Store& store, const CatalogChanges& changes, Time now) {
  if (changes.empty()) {
    return;
  }
  for (auto& [shop, offers] : by_shop_) {
    if (!offers.records.empty()) {
      commit_placements(store, offers);
    }
  }
  for (const auto& [product, successor] : changes.successors) {
    store.decisions().hand_over(product, successor);
    RecordWriter(store).hand_over(product, successor, now);
  }
  for (const std::string& product : changes.adopted) {
    MadeProducts(store).forget(product);
  }
  for (const std::string& product : changes.gone) {
    store.decisions().lapse_pins_to(product, "that product then left the catalogue, or became another");
  }
  ProductKeys keys = store.product_keys();
  changes.removed.for_each([&](MatchKey key, std::string_view product) { keys.remove(key, product); });
  changes.added.for_each(
      [&](MatchKey key, std::string_view product) { keys.add(key, product, changes.added.size_under(key)); });
  keys.advance_generation();
}

}  // namespace pricefeed
