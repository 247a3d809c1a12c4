#include "catalog/rematching.hpp"

#include <fmt/core.h>

#include "catalog/catalog_edit.hpp"
#include "market/stored_offers.hpp"
#include "match/keys.hpp"
#include "os/log.hpp"
#include "store/bookmarks.hpp"
#include "store/record_writer.hpp"
#include "store/state_folder.hpp"
#include "store/stream.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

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

bool depends_on_title(MatchKind kind) {
  return kind == MatchKind::title || leaves_it_to_title(kind);
}

/// The work is done outside the write lock. What the catalogue has meanwhile overtaken is left to the next
/// time.
void refresh_titles(Store& store, const ShopSettings& shop, const TitleNews* news,
                    std::optional<Bookmark> read, std::optional<Bookmark> reached, const Clock& clock,
                    const std::stop_token& stop) {
  const FeedLock lock(store.folder(), shop.id, stop);
  const FeedKey feed = store.feeds().state_of(shop.id).key;
  std::vector<NewMatch> changes = [&] {
    const Transaction snapshot = store.snapshot();
    return changes_by_title(store, shop, news, clock(), stop);
  }();
  Transaction transaction = store.write(Store::Durability::full);
  std::erase_if(changes, [&](const NewMatch& change) {
    return !depends_on_title(store.records().head(feed, change.id).value().match) ||
           (!change.product.empty() && !product_with(store, change.product));
  });
  store_matches(store, feed, changes, clock());
  Bookmarks(store, Bookmarks::Work::title_matches).advance(feed, read, reached);
  transaction.commit();
  if (const auto lost = std::ranges::count(changes, "", &NewMatch::product); !changes.empty()) {
    log::info(shop.id, fmt::format("matched by title again: {} got a product, and {} lost theirs",
                                   counted(std::ssize(changes) - lost, "offer"), lost));
  }
}

void refresh_all_titles(Store& store, const Settings& settings, const Clock& clock,
                        const std::stop_token& stop) {
  Bookmarks bookmarks(store, Bookmarks::Work::title_matches);
  const std::map<FeedKey, Bookmark> last = bookmarks.all();
  const Position position = Stream(store).last_position(std::nullopt);
  NewsByPosition news(store);
  std::map<FeedKey, Bookmark> unconcerned;
  for (const FeedState& feed : store.feeds().all()) {
    const ShopPointer shop = settings.find(feed.name);
    const auto stamp = shop ? title_matches_stamp(store, *shop) : std::nullopt;
    const auto reached = stamp ? std::optional(Bookmark{*stamp, position}) : std::nullopt;
    const auto before = last.find(feed.key);
    const bool has_bookmark = before != last.end();
    if (!shop || (has_bookmark ? before->second == reached : !reached)) {
      continue;
    }
    const TitleNews* since =
        has_bookmark && before->second.stamp == stamp ? &news.after(before->second.position) : nullptr;
    if (since == nullptr || since->has_any_for(feed.key)) {
      refresh_titles(store, *shop, since, has_bookmark ? std::optional(before->second) : std::nullopt,
                     reached, clock, stop);
    } else {
      unconcerned[feed.key] = reached.value();
    }
  }
  if (!unconcerned.empty()) {
    Transaction transaction = store.write(Store::Durability::lazy);
    for (const auto& [feed, reached] : unconcerned) {
      bookmarks.advance(feed, last.at(feed), reached);
    }
    transaction.commit();
  }
}

void adopt_brand_aliases(Store& store, const Settings& settings, const Clock& clock,
                         const std::stop_token& stop) {
  const std::string& wanted = settings.site.brand_aliases;
  if (store.product_keys().brand_aliases() == wanted) {
    return;
  }
  CatalogEdit edit(store, 0, stop);
  const BrandAliases before(store.product_keys().brand_aliases());
  const BrandAliases after(wanted);
  store.records().for_each_current(edit.feed(), [&](const Offer& product) {
    const KeyOwner owner =
        !product.mpn.empty() && MadeProducts(store).find(product.id) ? KeyOwner::made : KeyOwner::catalog;
    edit.changes().note_keys(product.id, keys_of_product(product, before, owner),
                             keys_of_product(product, after, owner));
  });
  edit.commit(clock(), [&] { store.product_keys().set_brand_aliases(wanted); });
}

}  // namespace

void rematch(Store& store, FeedKey feed, const std::string& id, const SiteTitles& titles,
             std::optional<float> threshold, Time now) {
  if (const auto record = store.records().current(feed, id); record && !record->version.deleted) {
    const MatchKeys keys = record->head.keys;
    const ProductIndex products = products_for(
        store, 1, [&](std::size_t) { return keys; }, nullptr);
    const Match by_codes = products.match(keys);
    TitleQuery query = TitleQuery::of(feed, record->version.offer, now);
    const bool ranks = threshold && leaves_it_to_title(by_codes.kind) &&
                       std::ranges::none_of(store.decisions().of(feed, id), &Decision::is_pin);
    const TitleMatches by_title(
        store, titles, ranks ? 1 : 0, [&](Store&, std::size_t) { return query; }, threshold.value_or(1), now);
    OfferMatcher matcher(store, feed);
    const Match match = matcher.decide(id, query.article, by_codes,
                                       by_title.products.empty() ? "" : by_title.products.front());
    store_matches(store, feed, {{id, match.kind, std::string(match.product)}}, now);
  }
}

std::optional<Hash> title_matches_stamp(Store& store, const ShopSettings& shop) {
  return shop.accepts_titles()
             ? std::optional(titles_stamp(store) + static_cast<Hash>(shop.min_confidence_percent))
             : std::nullopt;
}

std::vector<NewMatch> changes_by_title(Store& store, const ShopSettings& shop, const TitleNews* news,
                                       Time now, const std::stop_token& stop) {
  const FeedKey feed = store.feeds().state_of(shop.id).key;
  std::vector<OpenOffer> offers;
  store.records().for_each_head(feed, [&](const Head& head) {
    if (head.digest &&
        (shop.accepts_titles() ? depends_on_title(head.match.kind) : head.match.kind == MatchKind::title)) {
      offers.push_back({std::string(head.id), head.version});
    }
  });
  if (news != nullptr) {
    news->narrow_down(store, feed, offers, stop);
  }
  const auto query_at = [&](Store& connection, std::size_t at) {
    Version version;
    connection.records().load(offers[at].version, version);
    return TitleQuery::of(feed, version.offer, now);
  };
  const bool ranks = shop.accepts_titles() && !offers.empty();
  const TitleMatches by_title(store, ranks ? SiteTitles::of(store, SiteTitles::Age::current) : SiteTitles{},
                              ranks ? offers.size() : 0, query_at, shop.title_threshold().value_or(1), now,
                              stop);
  OfferMatcher matcher(store, feed);
  std::vector<NewMatch> changes;
  for (std::size_t at = 0; at < offers.size(); ++at) {
    const std::string& id = offers[at].id;
    const StoredHead head = store.records().head(feed, id).value();
    const Match by_codes{head.keys == MatchKeys{} ? MatchKind::no_key : MatchKind::not_in_catalog, ""};
    // These offers have no pin that holds, so it does not matter which article they are.
    if (const Match match =
            matcher.decide(id, {}, by_codes, shop.accepts_titles() ? by_title.products[at] : "");
        match != Match{head.match, head.product}) {
      changes.push_back({id, match.kind, std::string(match.product)});
    }
  }
  return changes;
}

Growth refresh_matching(Store& store, const Settings& settings, const Clock& clock,
                        const std::stop_token& stop) {
  adopt_brand_aliases(store, settings, clock, stop);
  const Growth growth = tend_made_products(store, settings.site.grows_catalog(), clock, stop);
  if (growth.made > 0 || growth.moved > 0) {
    log::info(catalog_id, growth.in_words());
  }
  refresh_all_titles(store, settings, clock, stop);
  return growth;
}

}  // namespace pricefeed
