#include "catalog/catalog_impact.hpp"

#include <algorithm>
#include <deque>
#include <tuple>

#include "catalog/offer_matcher.hpp"
#include "market/stored_offers.hpp"
#include "match/keys.hpp"
#include "match/title.hpp"
#include "store/made_products.hpp"
#include "store/old_prices.hpp"
#include "store/record_writer.hpp"

namespace pricefeed {

void note_product_change(CatalogChanges& changes, const BrandAliases& aliases, const Offer* before,
                         const Offer& after, bool is_removed, KeyOwner old_owner, KeyOwner new_owner) {
  const auto old_keys =
      before != nullptr ? keys_of_product(*before, aliases, old_owner) : std::vector<MatchKey>();
  const auto new_keys = keys_of_product(after, aliases, new_owner);
  changes.note_keys(after.id, old_keys, new_keys);
  const auto identity = [](const Offer& product) {
    return std::tie(product.title, product.brand, product.gtin, product.mpn);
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
        changes.added.add(key_for(KeyOwner::pin, gtin), *successor);
      }
    }
  }
  changes.seal();
}

namespace {

/// The offers that the changes could concern, by the indexes. Nothing when a scan of all is quicker.
std::optional<Records::HeadNames> look_up_concerned(Store& store, const CatalogChanges& changes) {
  constexpr std::int64_t heads_scanned_per_lookup = 400;
  const auto lookups =
      static_cast<std::int64_t>(changes.added.size() + changes.removed.size() + changes.altered.size());
  if (lookups > 10 && lookups * heads_scanned_per_lookup > store.feeds().site_counts().offers) {
    return std::nullopt;
  }
  Records::HeadNames names;
  std::set<std::string, std::less<>> products = changes.altered;
  const auto look_up = [&](MatchKey stored, std::string_view) {
    for (const MatchKey key : keys_decided_by(stored)) {
      if (key != 0) {
        store.records().find_by_key(key, names);
        store.product_keys().for_each_with(
            key, [&](MatchKey, std::string_view owner) { products.emplace(owner); });
      }
    }
  };
  changes.added.for_each(look_up);
  changes.removed.for_each(look_up);
  for (const std::string& product : products) {
    store.records().find_by_product(product, names);
  }
  return names;
}

/// Looks at the offers with these ids, or at all if that is null.
void visit_moves(Store& store, FeedKey feed, const std::set<std::string>* ids, const CatalogChanges& changes,
                 const VisitMove& visit) {
  std::deque<std::pair<std::string, StoredHead>> concerned;
  const Records::VisitHead consider = [&](const Head& head) {
    const bool is_keyless = is_own_pin(head.match.kind) || head.match.kind == MatchKind::title;
    if (head.digest &&
        (changes.touches(head.keys) || (is_keyless && changes.altered.contains(head.match.product)))) {
      concerned.emplace_back(head.id, StoredHead::of(head));
    }
  };
  if (ids == nullptr) {
    store.records().for_each_head(feed, consider);
  } else {
    for (const std::string& id : *ids) {
      store.records().visit_head(feed, id, consider);
    }
  }
  if (concerned.empty()) {
    return;
  }
  const ProductIndex products = products_for(
      store, concerned.size(), [&](std::size_t at) { return concerned[at].second.keys; }, &changes);
  const bool has_decisions = store.decisions().has_any(feed);
  for (const auto& offer : concerned) {
    const StoredHead& head = offer.second;
    auto decisions = has_decisions ? store.decisions().of(feed, offer.first) : std::vector<Decision>();
    for (Decision& decision : decisions) {  // As `Decisions::hand_over` will.
      if (const auto successor = changes.successor_of(decision.product);
          successor && std::ranges::count(decisions, *successor, &Decision::product) == 0) {
        decision.product = *successor;
      }
    }
    // No title is ranked here. A match by title that is in doubt goes, and `refresh_matching` looks for a new
    // one.
    const std::string_view by_title =
        head.match != MatchKind::title
            ? ""
            : changes.successor_of(head.product)
                  .value_or(changes.altered.contains(head.product) ? "" : std::string_view(head.product));
    const Match match = resolve_match(
        decisions,
        [&](const Decision& pin) { return is_own_pin(head.match) && !changes.gone.contains(pin.product); },
        products.match(head.keys), by_title);
    if (match != Match{head.match, head.product}) {
      visit(offer.first, head, match);
    }
  }
}

}  // namespace

void for_each_move(Store& store, FeedKey feed, const CatalogChanges& changes, const VisitMove& visit) {
  visit_moves(store, feed, nullptr, changes, visit);
}

void CatalogImpact::refresh(Store& store, const CatalogChanges& changes, Time now, bool uses_indexes) {
  can_move_ = changes.can_move_offers();
  if (is_current(store)) {
    return;
  }
  const std::vector<FeedKey> shops =
      store.feeds().shops_changed_after(std::exchange(commits_, store.feeds().generations().commits));
  const auto concerned = uses_indexes ? look_up_concerned(store, changes) : std::nullopt;
  for (const FeedKey shop : shops) {
    by_shop_.erase(shop);
    if (concerned && !concerned->contains(shop)) {
      continue;
    }
    visit_moves(store, shop, concerned ? &concerned->at(shop) : nullptr, changes,
                [&](const std::string& id, const StoredHead& before, const Match& match) {
                  auto& [moves, texts, holds] = by_shop_[shop];
                  moves.push_back(
                      {texts.add(id), texts.add(before.product), texts.add(match.product), before.version,
                       before.match, match.kind, before.lingers_until.has_value(),
                       changes.has_own_keys && match.found() && MadeProducts(store).find(before.product)});
                });
  }
  judge_prices(store, shops, now);
}

/// The offers that get a product together are witnesses for each other. Many are judged in parts, to bound
/// the memory.
void CatalogImpact::judge_prices(Store& store, const std::vector<FeedKey>& shops, Time now) {
  std::size_t count = 0;
  std::vector<VersionId> leaving;
  for (const auto& [shop, found] : by_shop_) {
    count += found.moves.size();
    for (const Move& move : found.moves) {
      if (move.old_product.size > 0 && found.changes_product(move)) {
        leaving.push_back(move.version);
      }
    }
  }
  std::ranges::sort(leaving);
  const std::size_t parts = count / 500'000 + 1;
  for (std::size_t part = 0; part < parts; ++part) {
    std::vector<PlacedOffer> moved;
    for (auto& [shop, found] : by_shop_) {
      if (count > 10'000 && std::ranges::count(shops, shop) == 0) {
        continue;  // It has been judged, and this may be under the lock.
      }
      found.holds.resize(part == 0 ? 0 : found.holds.size());
      for (const Move& move : found.moves) {
        if (const std::string_view product = found.texts[move.product];
            found.changes_product(move) && hash_of(product) % parts == part) {
          moved.push_back({shop, move.version, product});
        }
      }
    }
    for (OpenHold& hold : judge_stored_offers(store, moved, now, leaving)) {
      by_shop_[hold.feed].holds.push_back(std::move(hold));
    }
  }
}

std::int64_t CatalogImpact::undone() const {
  std::int64_t count = 0;
  for (const auto& shop : by_shop_) {
    const ShopMoves& found = shop.second;
    count += std::ranges::count_if(found.moves, [&](const Move& move) {
      return !move.lingers && !move.leaves_made_product && move.old_product.size > 0 &&
             found.changes_product(move);
    });
  }
  return count;
}

void CatalogImpact::apply(Store& store, const CatalogChanges& changes, Time now) const {
  if (changes.empty()) {
    return;
  }
  for (const auto& [shop, found] : by_shop_) {
    RecordWriter writer(store, shop, now, std::ssize(found.moves));
    for (const Move& move : found.moves) {
      const StoredHead before{move.version,
                              move.lingers ? std::optional(now) : std::nullopt,
                              move.old_kind,
                              std::string(found.texts[move.old_product]),
                              {}};
      writer.set_match(found.texts[move.id], before, {move.kind, found.texts[move.product]});
    }
    writer.finish();
    store_hold_changes(store, found.holds, now);
  }
  for (const auto& [product, successor] : changes.successors) {
    store.decisions().hand_over(product, successor);
    OldPrices(store).hand_over(product, successor, now);
  }
  for (const std::string& product : changes.adopted) {
    MadeProducts(store).forget(product);
  }
  for (const std::string& product : changes.gone) {
    store.decisions().lapse_pins_to(product, "that product then left the catalogue, or became another");
  }
  ProductKeys keys = store.product_keys();
  changes.removed.for_each([&](MatchKey key, std::string_view product) { keys.remove(key, product); });
  changes.added.for_each([&](MatchKey key, std::string_view product) { keys.add(key, product); });
  keys.advance_generation();
}

}  // namespace pricefeed
