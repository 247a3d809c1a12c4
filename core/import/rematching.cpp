#include "import/rematching.hpp"

#include <fmt/core.h>

#include "import/matching.hpp"
#include "match/keys.hpp"
#include "model/wording.hpp"
#include "os/log.hpp"
#include "store/feed_folder.hpp"

namespace pricefeed {
namespace {

struct NewMatch {
  std::string id;
  MatchKind kind;
  std::string product;
};

void store_matches(Store& store, FeedKey feed, const std::vector<NewMatch>& matches, Time now) {
  FeedState state = store.feeds().at(feed);
  std::vector<VersionId> moved;
  for (const auto& [id, kind, product] : matches) {
    const StoredHead head = store.heads().find(feed, id).value();
    store.heads().set_match(feed, id, {kind, product});
    state.matched += head.lingers_until ? 0 : (product.empty() ? 0 : 1) - (head.product.empty() ? 0 : 1);
    if (product != head.product || name_of(kind) != name_of(head.match)) {
      moved.push_back(head.version);
    }
  }
  store.feeds().save(state);
  store.stream().touch(feed, moved, now);
  if (!moved.empty()) {
    store.feeds().expire_verdict(feed);  // Its counts, and whether it is held, rest on the matches.
  }
}

std::vector<NewMatch> changes_by_title(Store& store, FeedKey feed, bool accepts_titles,
                                       const std::stop_token& stop) {
  MatchRules rules(store, feed, accepts_titles);
  std::vector<NewMatch> changes;
  Version version;
  store.heads().for_each(feed, [&](const Head& head) {
    if (stop.stop_requested()) {
      throw Interrupted();
    }
    if (head.digest &&
        (head.match.kind == MatchKind::title || (accepts_titles && leaves_it_to_title(head.match.kind))) &&
        store.versions().load(head.version, version)) {
      const Match by_codes{head.keys == MatchKeys{} ? MatchKind::no_key : MatchKind::not_in_catalog, ""};
      if (const Match match = rules.decide(head.id, article_of(version.offer), by_codes);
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
  const FeedFolder lock(store.folder(), feed.name, stop);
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
  const FeedFolder lock(store.folder(), std::string(catalog_id), stop);
  const BrandAliases before(store.product_keys().brand_aliases());
  const BrandAliases after(wanted);
  CatalogChanges changes;
  store.versions().for_each_current(
      store.feeds().find(catalog_id).value_or(FeedState{}).key, [&](const Offer& product) {
        changes.note_keys(product.id, keys_of_product(product, before), keys_of_product(product, after));
      });
  changes.seal();
  Transaction transaction = store.write(Store::Durability::full);
  apply_catalog_changes(store, changes, clock());
  store.product_keys().set_brand_aliases(wanted);
  transaction.commit();
}

}  // namespace

void rematch(Store& store, FeedKey feed, const std::string& id, MatchRules& rules, Time now) {
  Version version;
  if (const auto head = store.heads().find(feed, id);
      head && store.versions().load(head->version, version) && !version.deleted) {
    const ProductIndex products = products_named_by(store, head->keys);
    const Match match = rules.decide(id, article_of(version.offer), products.match(head->keys));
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
