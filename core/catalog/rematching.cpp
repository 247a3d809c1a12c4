#include "catalog/rematching.hpp"

#include <fmt/core.h>

#include "catalog/catalog_impact.hpp"
#include "market/stored_offers.hpp"
#include "match/keys.hpp"
#include "os/log.hpp"
#include "store/record_writer.hpp"
#include "store/state_folder.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

struct NewMatch {
  std::string id;
  MatchKind kind;
  std::string product;
};

void store_matches(Store& store, FeedKey feed, const std::vector<NewMatch>& matches, Time now) {
  RecordWriter writer(store, feed, now);
  std::vector<PlacedOffer> moved;
  for (const auto& [id, kind, product] : matches) {
    const StoredHead before = store.records().head(feed, id).value();
    writer.set_match(id, before, {kind, product});
    if (product != before.product) {
      moved.push_back({feed, before.version, product});
    }
  }
  store_hold_changes(store, judge_stored_offers(store, moved, now), now);
  if (writer.has_touched_any()) {
    store.feeds().expire_verdict(feed);  // Its counts, and whether it is held, rest on the matches.
  }
  writer.finish();
}

std::vector<NewMatch> changes_by_title(Store& store, FeedKey feed, bool accepts_titles,
                                       const std::stop_token& stop) {
  OfferMatcher matcher(store, feed, accepts_titles);
  std::vector<NewMatch> changes;
  Version version;
  store.records().for_each_head(feed, [&](const Head& head) {
    throw_if_stopped(stop);
    if (head.digest &&
        (head.match.kind == MatchKind::title || (accepts_titles && leaves_it_to_title(head.match.kind))) &&
        store.records().load(head.version, version)) {
      const Match by_codes{head.keys == MatchKeys{} ? MatchKind::no_key : MatchKind::not_in_catalog, ""};
      if (const Match match = matcher.decide(head.id, article_of(version.offer), by_codes);
          match != head.match) {
        changes.push_back({std::string(head.id), match.kind, std::string(match.product)});
      }
    }
  });
  return changes;
}

/// The work is done outside the write lock, and dropped if the catalogue has moved on meanwhile.
void refresh_titles(Store& store, const FeedState& feed, bool accepts_titles, const Clock& clock,
                    const std::stop_token& stop) {
  const FeedLock lock(store.folder(), feed.name, stop);
  const auto [stamp, changes] = [&] {
    const Transaction snapshot = store.snapshot();
    return std::pair{titles_stamp(store), changes_by_title(store, feed.key, accepts_titles, stop)};
  }();
  Transaction transaction = store.write(Store::Durability::full);
  if (stamp == titles_stamp(store)) {
    store_matches(store, feed.key, changes, clock());
    store.feeds().set_titles_stamp(feed.key, accepts_titles ? stamp : 0);
    transaction.commit();
    if (const auto lost = std::ranges::count(changes, "", &NewMatch::product); !changes.empty()) {
      log::info(feed.name, fmt::format("matched by title again: {} got a product, and {} lost theirs",
                                       counted(std::ssize(changes) - lost, "offer"), lost));
    }
  }
}

void adopt_brand_aliases(Store& store, const Settings& settings, const Clock& clock,
                         const std::stop_token& stop) {
  const std::string& wanted = settings.site.brand_aliases;
  if (store.product_keys().brand_aliases() == wanted) {
    return;
  }
  const FeedLock lock(store.folder(), std::string(catalog_id), stop);
  const BrandAliases before(store.product_keys().brand_aliases());
  const BrandAliases after(wanted);
  CatalogChanges changes;
  store.records().for_each_current(store.feeds().catalog().key, [&](const Offer& product) {
    changes.note_keys(product.id, keys_of_product(product, before), keys_of_product(product, after));
  });
  changes.seal();
  const File matching = store.folder().lock_matching();
  CatalogImpact impact;
  {
    const Transaction snapshot = store.snapshot();
    impact.refresh(store, changes, clock());
  }
  Transaction transaction = store.write(Store::Durability::full);
  impact.refresh(store, changes, clock());
  impact.apply(store, changes, clock());
  store.product_keys().set_brand_aliases(wanted);
  transaction.commit();
}

}  // namespace

void rematch(Store& store, FeedKey feed, const std::string& id, OfferMatcher& matcher, Time now) {
  if (const auto record = store.records().current(feed, id); record && !record->version.deleted) {
    const MatchKeys keys = record->head.keys;
    const ProductIndex products = products_for(
        store, 1, [&](std::size_t) { return keys; }, nullptr);
    const Match match = matcher.decide(id, article_of(record->version.offer), products.match(keys));
    store_matches(store, feed, {{id, match.kind, std::string(match.product)}}, now);
  }
}

void refresh_matching(Store& store, const Settings& settings, const Clock& clock,
                      const std::stop_token& stop) {
  adopt_brand_aliases(store, settings, clock, stop);
  const Hash stamp = titles_stamp(store);
  for (const FeedState& feed : store.feeds().all()) {
    if (const ShopPointer shop = settings.find(feed.name);
        shop && !shop->is_catalog() && feed.titles_stamp != (shop->accepts_titles() ? stamp : 0)) {
      refresh_titles(store, feed, shop->accepts_titles(), clock, stop);
    }
  }
}

}  // namespace pricefeed
