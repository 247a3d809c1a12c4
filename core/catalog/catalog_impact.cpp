#include "catalog/catalog_impact.hpp"

#include <algorithm>
#include <deque>
#include <tuple>

#include "catalog/offer_matcher.hpp"
#include "market/stored_offers.hpp"
#include "match/keys.hpp"
#include "match/title.hpp"
#include "store/record_writer.hpp"

namespace pricefeed {

void note_product_change(CatalogChanges& changes, const BrandAliases& aliases, const Offer* before,
                         const Offer& after, bool is_removed) {
  const auto old_keys = before != nullptr ? keys_of_product(*before, aliases) : std::vector<MatchKey>();
  const auto new_keys = keys_of_product(after, aliases);
  changes.note_keys(after.id, old_keys, new_keys);
  const auto identity = [](const Offer& product) {
    return std::tie(product.title, product.brand, product.gtin, product.mpn);
  };
  changes.has_new_products = changes.has_new_products || before == nullptr;
  if (before != nullptr && (is_removed || identity(*before) != identity(after))) {
    changes.altered.insert(after.id);
  }
  const bool has_other_codes = !old_keys.empty() && !new_keys.empty() &&
                               std::ranges::find_first_of(old_keys, new_keys) == old_keys.end();
  if (is_removed || (before != nullptr && has_other_codes &&
                     !is_same_article({"", before->title, ""}, {"", after.title, ""}))) {
    changes.gone.insert(after.id);
  }
}

namespace {

/// The shops whose offers the changes could move.
std::vector<FeedState> shops_under(Store& store, const CatalogChanges& changes) {
  std::vector<FeedState> feeds = changes.can_move_offers() ? store.feeds().all() : std::vector<FeedState>();
  std::erase_if(feeds, [](const FeedState& feed) { return feed.name == catalog_id; });
  return feeds;
}

}  // namespace

void for_each_move(Store& store, FeedKey feed, const CatalogChanges& changes, const VisitMove& visit) {
  std::deque<std::pair<std::string, StoredHead>> concerned;
  store.records().for_each_head(feed, [&](const Head& head) {
    const bool is_keyless = head.match.kind == MatchKind::pin || head.match.kind == MatchKind::title;
    if (head.digest && (changes.touches(head.keys.gtin) || changes.touches(head.keys.part) ||
                        (is_keyless && changes.altered.contains(head.match.product)))) {
      concerned.emplace_back(head.id, StoredHead::of(head));
    }
  });
  if (concerned.empty()) {
    return;
  }
  const ProductIndex products = products_for(
      store, concerned.size(), [&](std::size_t at) { return concerned[at].second.keys; }, &changes);
  const bool has_decisions = store.decisions().has_any(feed);
  for (const auto& offer : concerned) {
    const StoredHead& head = offer.second;
    const auto decisions = has_decisions ? store.decisions().of(feed, offer.first) : std::vector<Decision>();
    // No title is ranked here. A match by title that is in doubt goes, and `refresh_matching` looks for a new
    // one.
    const Match match = resolve_match(
        decisions,
        [&](const Decision& pin) {
          return head.match == MatchKind::pin && !changes.gone.contains(pin.product);
        },
        products.match(head.keys),
        [&] {
          return head.match == MatchKind::title && !changes.altered.contains(head.product)
                     ? std::string_view(head.product)
                     : "";
        });
    if (match != Match{head.match, head.product}) {
      visit(offer.first, head, match);
    }
  }
}

CatalogImpact impact_of(Store& store, const CatalogChanges& changes) {
  CatalogImpact impact;
  for (const FeedState& shop : shops_under(store, changes)) {
    impact.matches += shop.matched;
    for_each_move(
        store, shop.key, changes, [&](const std::string&, const StoredHead& before, const Match& match) {
          impact.undone +=
              !before.lingers_until && !before.product.empty() && match.product != before.product ? 1 : 0;
        });
  }
  return impact;
}

void apply_catalog_changes(Store& store, const CatalogChanges& changes, Time now) {
  if (changes.empty()) {
    return;
  }
  std::vector<PlacedOffer> moved;
  for (const FeedState& shop : shops_under(store, changes)) {
    RecordWriter writer(store, shop.key, now);
    for_each_move(store, shop.key, changes,
                  [&](const std::string& id, const StoredHead& before, const Match& match) {
                    writer.set_match(id, before, match);
                    if (match.product != before.product) {
                      moved.push_back({shop.key, before.version, std::string(match.product)});
                    }
                  });
    writer.finish();
  }
  store_hold_changes(store, judge_stored_offers(store, moved, now), now);
  for (const std::string& product : changes.gone) {
    store.decisions().lapse_pins_to(product, "that product then left the catalogue, or became another");
  }
  ProductKeys keys = store.product_keys();
  changes.removed.for_each([&](MatchKey key, std::string_view product) { keys.remove(key, product); });
  changes.added.for_each([&](MatchKey key, std::string_view product) { keys.add(key, product); });
  keys.advance_generation();
}

}  // namespace pricefeed
