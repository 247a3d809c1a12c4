#include "import/catalog/rematching.hpp"

#include <fmt/core.h>

#include "base/os/log.hpp"
#include "base/text/wording.hpp"
#include "import/catalog/catalog_edit.hpp"
#include "import/catalog/title_growth.hpp"
#include "import/place/market_review.hpp"
#include "import/place/place.hpp"
#include "rules/match/keys.hpp"
#include "store/catalog/families.hpp"
#include "store/records/bookmarks.hpp"
#include "store/records/record_writer.hpp"
#include "store/records/stream.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {
namespace {

bool depends_on_title(MatchKind kind) {
  return kind == MatchKind::title || kind == MatchKind::grouped || leaves_it_to_title(kind);
}

/// The work is done outside the write lock. What the catalogue has meanwhile overtaken is left to the next
/// time.
void refresh_titles(Store& store, const ShopSettings& shop, const TitleNews* news,
                    std::optional<Bookmark> read, std::optional<Bookmark> reached, const Clock& clock,
                    const std::stop_token& stop) {
  const FeedLock lock(store.folder(), shop.id, stop);
  const FeedKey feed = store.feeds().state_of(shop.id).key;
  Placements offers = [&] {
    const Transaction snapshot = store.snapshot();
    return place_by_title(store, shop, news, clock(), stop);
  }();
  Transaction transaction = store.write(Store::Durability::full);
  std::int64_t gained = 0;
  std::int64_t lost = 0;
  for (Placement& offer : offers.records) {
    offer.needs_match = offer.has_new_match && depends_on_title(store.records().head(offer.record).match) &&
                        (!offer.is_matched() || product_with(store, std::string(offers.product_of(offer))));
    (offer.is_matched() ? gained : lost) += offer.needs_match && offer.has_new_product ? 1 : 0;
  }
  offers.records.erase_if([](const Placement& offer) { return !offer.needs_match; });
  offers.spans = {};
  offers.now = clock();
  place_again(store, offers, {});
  if (commit_placements(store, offers)) {
    store.feeds().expire_verdict(feed);  // Its counts, and whether it is held, rest on the matches.
    review_markets(store, offers.now);
  }
  Bookmarks(store, Bookmarks::Work::title_matches).advance(feed, read, reached);
  transaction.commit();
  if (gained + lost > 0) {
    log::info(shop.id, fmt::format("matched by title again: {} got a product, and {} lost theirs",
                                   counted(gained, "offer"), lost));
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
    const KeyOwner owner = MadeProducts(store).find(product.id) ? KeyOwner::made : KeyOwner::catalog;
    const std::vector<MatchKey> keys = keys_of_product(product, before, owner);
    const Size size = size_of(product);
    edit.changes().note_keys(
        product.id, keys, size.empty() || keys.empty() ? size : store.product_keys().size_under(keys.front()),
        keys_of_product(product, after, owner), size);
  });
  edit.commit(clock(), [&] { store.product_keys().set_brand_aliases(wanted); });
}

}  // namespace

std::optional<Hash> title_matches_stamp(Store& store, const ShopSettings& shop) {
  return shop.accepts_titles()
             ? std::optional(titles_stamp(store) + static_cast<Hash>(shop.min_confidence_percent))
             : std::nullopt;
}

Placements place_by_title(Store& store, const ShopSettings& shop, const TitleNews* news, Time now,
                          const std::stop_token& stop) {
  Placements offers{store.feeds().state_of(shop.id).key, now};
  PlacingRules rules{.title_threshold = shop.title_threshold(), .stop = stop};
  store.records().for_each_head(offers.feed, [&](const Head& head) {
    throw_if_stopped(stop);
    if (!head.digest ||
        !(shop.accepts_titles() ? depends_on_title(head.match) : head.match == MatchKind::title)) {
      return;
    }
    if (shop.accepts_titles() && !rules.titles.catalog) {
      rules.titles = SiteTitles::of(store, SiteTitles::Age::current);
    }
    if (news == nullptr || !shop.accepts_titles() || news->concerns(store, *rules.titles.catalog, head)) {
      offers.add(head).needs_match = true;
    }
  });
  offers.sort();
  place(store, offers, rules);
  return offers;
}

Growth refresh_matching(Store& store, const Settings& settings, const Clock& clock,
                        const std::stop_token& stop) {
  Growth growth;
  adopt_brand_aliases(store, settings, clock, stop);
  grow_from_gtins(store, settings.site, growth, clock, stop);
  refresh_all_titles(store, settings, clock, stop);
  grow_from_titles(store, settings, growth, clock, stop);
  Families(store).refresh(stop);
  if (const std::string words = growth.in_words(); !words.empty()) {
    log::info(catalog_id, words);
  }
  return growth;
}

}  // namespace pricefeed
