#include "review/queue_upkeep.hpp"

#include <algorithm>

#include "model/thresholds.hpp"
#include "os/interrupted.hpp"
#include "place/title_news.hpp"
#include "review/ranking.hpp"
#include "store/catalog/articles.hpp"
#include "store/records/bookmarks.hpp"
#include "store/records/stream.hpp"

namespace pricefeed {

namespace {

/// What has to change about the queue.
struct QueueChanges {
  std::vector<std::pair<OfferName, bool>> due;  ///< Each with whether it is unmatched.
  std::map<FeedKey, Bookmark> bookmarks;

  /// Without news, all the feed's unmatched offers are due.
  void add_unmatched(Store& store, FeedKey feed, const TitleNews* news, const std::stop_token& stop) {
    const SiteTitles titles =
        news != nullptr ? SiteTitles::of(store, SiteTitles::Age::current) : SiteTitles{};
    store.records().for_each_head(feed, [&](const Head& head) {
      throw_if_stopped(stop);
      if (head.digest && head.product.empty() &&
          (news == nullptr || news->concerns(store, *titles.catalog, head))) {
        due.push_back({{feed, head.id}, true});
      }
    });
  }
};

/// `is_anew` says of a shop whether all its offers are due.
QueueChanges find_changes(Store& store, const Settings& settings, const std::function<bool(FeedKey)>& is_anew,
                          const std::stop_token& stop) {
  const Transaction snapshot = store.snapshot();
  const std::map<FeedKey, Bookmark> last = Bookmarks(store, Bookmarks::Work::review).all();
  const Position position = Stream(store).last_position(std::nullopt);
  QueueChanges changes;
  NewsByPosition news(store);
  Position earliest = position;
  std::set<FeedKey> accepting;  // There a new price alone can change a match.
  for (const FeedState& feed : store.feeds().all()) {
    const ShopPointer shop = settings.find(feed.name);
    const bool by_title = !shop || shop->by_title != ByTitle::off;
    const Bookmark reached{titles_stamp(store) + (by_title ? 1 : 0), position};
    const Bookmark before = last.contains(feed.key) ? last.at(feed.key) : Bookmark{0, position};
    if (feed.name == catalog_id || (before == reached && !is_anew(feed.key))) {
      continue;
    }
    if (shop && shop->accepts_titles()) {
      accepting.insert(feed.key);
    }
    changes.bookmarks[feed.key] = reached;
    earliest = std::min(earliest, before.position);
    const bool goes_on = before.stamp == reached.stamp && !is_anew(feed.key);
    if (feed.matched < feed.offers &&
        (!goes_on || (by_title && news.after(before.position).has_any_for(feed.key)))) {
      changes.add_unmatched(store, feed.key, goes_on ? &news.after(before.position) : nullptr, stop);
    }
  }
  StoredArticles(store).for_each_change(
      earliest,
      [&](const ArticleChange& change) {
        if (last.contains(change.feed)) {
          changes.due.push_back(
              {{change.feed, change.head.id}, change.head.digest && change.head.product.empty()});
        }
        return true;
      },
      accepting);
  return changes;
}

void mark_changes(Store& store, const Settings& settings, const std::function<bool(FeedKey)>& is_anew,
                  const std::stop_token& stop) {
  const QueueChanges changes = find_changes(store, settings, is_anew, stop);
  for (std::span rest = changes.due; !changes.bookmarks.empty();) {
    throw_if_stopped(stop);
    Transaction transaction = store.write(Store::Durability::lazy);
    const std::size_t count = std::min(rest.size(), threshold::review_rows_per_transaction);
    for (const auto& [offer, is_unmatched] : rest.first(count)) {
      ReviewQueue(store).mark_due(offer, is_unmatched);
    }
    if (rest = rest.subspan(count); rest.empty()) {
      for (const auto& [feed, bookmark] : changes.bookmarks) {
        Bookmarks(store, Bookmarks::Work::review).set(feed, bookmark);
      }
      return transaction.commit();
    }
    transaction.commit();
  }
}

/// Returns whether there were any.
bool rank_some(Store& store, const Settings& settings, FeedKey shop, Time now, const std::stop_token& stop) {
  std::optional<Transaction> snapshot = store.snapshot();
  const std::vector<DueOffer> due = ReviewQueue(store).due(shop, threshold::review_rows_per_transaction);
  if (due.empty()) {
    return false;
  }
  const auto ranked = rank_offers(store, settings, due, now, stop);
  snapshot.reset();
  Transaction transaction = store.write(Store::Durability::lazy);
  for (std::size_t at = 0; at < due.size(); ++at) {
    ReviewQueue(store).save(due[at], ranked[at]);
  }
  transaction.commit();
  return true;
}

}  // namespace

bool refresh_review_queue(Store& store, const Settings& settings, Time now, const std::stop_token& stop) {
  mark_changes(
      store, settings, [](FeedKey) { return false; }, stop);
  if (rank_some(store, settings, 0, now, stop)) {
    return true;
  }
  if (!SiteTitles::is_small(store) &&
      std::ranges::none_of(settings.shops, [](const auto& shop) { return shop.second->accepts_titles(); })) {
    SiteTitles::forget();
  }
  return false;
}

void catch_up_on_review(Store& store, const Settings& settings, const std::string& shop, bool ranks_all,
                        Time now, const std::stop_token& stop) {
  const bool is_whole =
      ranks_all || (SiteTitles::is_small(store) && count_unmatched(store) <= threshold::few_unmatched);
  if (!is_whole && store.folder().is_daemon_running()) {
    return;
  }
  const FeedKey only = store.feeds().state_of(shop).key;
  mark_changes(
      store, settings, [&](FeedKey feed) { return is_whole && (shop.empty() || feed == only); }, stop);
  for (int parts = 0; (is_whole || parts < 3) && rank_some(store, settings, only, now, stop); ++parts) {
  }
}

}  // namespace pricefeed
