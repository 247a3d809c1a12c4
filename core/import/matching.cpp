#include "import/matching.hpp"

#include <algorithm>
#include <deque>

#include "import/match_rules.hpp"

namespace pricefeed {
namespace {

/// As much of the catalogue as it takes to match these items, each of which has `keys`.
template <class Items>
ProductIndex products_for(Store& store, const Items& items, const CatalogChanges* pending) {
  ProductIndex products;
  const ProductKeys::Visit add = [&](MatchKey key, std::string_view product) {
    if (pending == nullptr || !pending->removed.contains(key, product)) {
      products.add(key, product);
    }
  };
  const std::int64_t catalog_size = store.feeds().find(catalog_id).value_or(FeedState{}).offers;
  constexpr std::int64_t rows_scanned_per_lookup = 6;
  const bool scan = std::ssize(items) * rows_scanned_per_lookup > catalog_size;
  if (scan) {
    store.product_keys().for_each(add);
  }
  if (scan && pending == nullptr) {
    products.seal();
    return products;
  }
  std::vector<MatchKey> wanted;
  for (const auto& item : items) {
    wanted.insert(wanted.end(), {item.keys.gtin, item.keys.part});
  }
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  for (const MatchKey key : wanted) {
    if (!scan) {
      store.product_keys().for_each_with(key, add);
    }
    if (pending != nullptr) {
      pending->added.for_each_named(key, [&](std::string_view product) { products.add(key, product); });
    }
  }
  products.seal();
  return products;
}

struct StoredOffer {
  std::string id;
  VersionId version;
  MatchKeys keys;
  MatchKind kind;
  std::string product;
  bool lingers;
};

/// What MatchRules will give an offer, as far as it can be told without its title. A match by title that is
/// in doubt goes at once, and `refresh_matching` looks for a new one.
Match match_after(const CatalogChanges& changes, const StoredOffer& offer, const Match& by_codes,
                  const std::vector<Decision>& decisions) {
  if ((offer.kind == MatchKind::pin && !changes.gone.contains(offer.product)) ||
      (offer.kind == MatchKind::title && !changes.altered.contains(offer.product) &&
       leaves_it_to_title(by_codes.kind))) {
    return {offer.kind, offer.product};
  }
  return forbids(decisions, by_codes.product) ? Match{MatchKind::forbidden, ""} : by_codes;
}

/// Calls `visit(offer, match)` for each of a feed's offers whose match the changes, not yet stored, alter.
template <class Visit>
void for_each_move(Store& store, FeedKey feed, const CatalogChanges& changes, const Visit& visit) {
  std::deque<StoredOffer> concerned;
  store.heads().for_each(feed, [&](const Head& head) {
    const bool is_keyless = head.match.kind == MatchKind::pin || head.match.kind == MatchKind::title;
    if (head.digest && (changes.touches(head.keys.gtin) || changes.touches(head.keys.part) ||
                        (is_keyless && changes.altered.contains(head.match.product)))) {
      concerned.push_back({std::string(head.id), head.version, head.keys, head.match.kind,
                           std::string(head.match.product), head.lingers_until.has_value()});
    }
  });
  if (concerned.empty()) {
    return;
  }
  const ProductIndex products = products_for(store, concerned, &changes);
  const bool has_decisions = store.decisions().has_any(feed);
  for (const StoredOffer& offer : concerned) {
    const Match match =
        match_after(changes, offer, products.match(offer.keys),
                    has_decisions ? store.decisions().of(feed, offer.id) : std::vector<Decision>());
    if (match != Match{offer.kind, offer.product}) {
      visit(offer, match);
    }
  }
}

std::vector<FeedState> shops_in(Store& store) {
  std::vector<FeedState> feeds = store.feeds().all();
  std::erase_if(feeds, [](const FeedState& feed) { return feed.name == catalog_id; });
  return feeds;
}

}  // namespace

ProductIndex products_named_by(Store& store, MatchKeys keys) {
  return products_for(store, std::array{Change{0, 0, keys}}, nullptr);
}

OfferMatches::OfferMatches(Store& store, FeedKey feed, bool accepts_titles, Diff& diff,
                           const CatalogChanges* pending) {
  const ProductIndex products = products_for(store, diff.changes, pending);
  MatchRules rules(store, feed, accepts_titles);
  products.match_all(diff.changes, [&](Match match) {
    if (const Change& change = diff.changes[matches_.size()]; change.article != 0) {
      match = rules.decide(diff.ledger.id(change.slot), diff.articles.at(change.article, change.keys), match);
    }
    matches_.push_back({products_.add(match.product), match.kind});
  });
  reused_ids = std::move(rules.reused_ids);
  Counts& counts = diff.counts;
  Evidence& evidence = diff.evidence;
  counts.matched = evidence.newly_unmatched = evidence.matches_lost = 0;
  for (Ledger::Slot slot = 0; slot < diff.ledger.size(); ++slot) {
    const Ledger::Entry& entry = diff.ledger[slot];
    matched_before_ += entry.matched && entry.stored == Ledger::Stored::online ? 1 : 0;
    counts.matched +=
        entry.matched && (entry.fate == Ledger::Fate::same || entry.fate == Ledger::Fate::rewritten) ? 1 : 0;
  }
  for (std::size_t change = 0; change < diff.changes.size(); ++change) {
    if (of(change).found()) {
      ++counts.matched;
    } else if (const Ledger::Entry& entry = diff.ledger[diff.changes[change].slot];
               entry.fate == Ledger::Fate::added || (entry.fate == Ledger::Fate::changed && entry.matched)) {
      ++evidence.newly_unmatched;
      evidence.matches_lost += entry.stored == Ledger::Stored::online ? 1 : 0;
    }
  }
  if (!diff.ledger.is_whole()) {
    const std::int64_t in_whole_shop = store.feeds().at(feed).matched;
    counts.matched += in_whole_shop - std::exchange(matched_before_, in_whole_shop);
  }
  counts.unmatched = counts.offers - counts.matched;
}

void refresh_matches(Store& store, FeedKey feed, Ledger& ledger, const CatalogChanges* pending) {
  if (!ledger.is_whole()) {
    for (Ledger::Slot slot = 0; slot < ledger.size(); ++slot) {
      ledger[slot].matched = store.heads().find_state(feed, ledger.id(slot)).value_or(HeadState{}).matched;
    }
    return;
  }
  const auto note = [&](std::string_view id, const Match& match) {
    ledger[ledger.find(id).value()].matched = match.found();
  };
  store.heads().for_each(feed, [&](const Head& head) { note(head.id, head.match); });
  if (pending != nullptr) {
    for_each_move(store, feed, *pending,
                  [&](const StoredOffer& offer, const Match& match) { note(offer.id, match); });
  }
}

CatalogImpact impact_of(Store& store, const CatalogChanges& changes) {
  CatalogImpact impact;
  if (!changes.can_move_offers()) {
    return impact;
  }
  for (const FeedState& shop : shops_in(store)) {
    impact.matches += shop.matched;
    for_each_move(store, shop.key, changes, [&](const StoredOffer& offer, const Match& match) {
      impact.undone += !offer.lingers && !offer.product.empty() && match.product != offer.product ? 1 : 0;
    });
  }
  return impact;
}

void apply_catalog_changes(Store& store, const CatalogChanges& changes, Time now) {
  if (changes.empty()) {
    return;
  }
  for (const std::string& product : changes.gone) {
    store.decisions().lapse_pins_to(product, "that product then left the catalogue, or became another");
  }
  for (FeedState& shop : changes.can_move_offers() ? shops_in(store) : std::vector<FeedState>()) {
    std::vector<VersionId> moved;
    for_each_move(store, shop.key, changes, [&](const StoredOffer& offer, const Match& match) {
      store.heads().set_match(shop.key, offer.id, match);
      if (match.found() || !offer.product.empty()) {
        moved.push_back(offer.version);
      }
      shop.matched += offer.lingers ? 0 : (match.found() ? 1 : 0) - (offer.product.empty() ? 0 : 1);
    });
    store.feeds().save(shop);
    store.stream().touch(shop.key, moved, now);
  }
  ProductKeys keys = store.product_keys();
  changes.removed.for_each([&](MatchKey key, std::string_view product) { keys.remove(key, product); });
  changes.added.for_each([&](MatchKey key, std::string_view product) { keys.add(key, product); });
  keys.advance_generation();
}

}  // namespace pricefeed
