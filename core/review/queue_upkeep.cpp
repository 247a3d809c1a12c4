#include "review/queue_upkeep.hpp"

#include <algorithm>

#include "catalog/title_news.hpp"
#include "os/interrupted.hpp"
#include "review/ranking.hpp"
#include "store/articles.hpp"
#include "store/bookmarks.hpp"
#include "store/stream.hpp"

namespace pricefeed {

namespace {

constexpr std::size_t rows_per_commit = 4000;

/// Calls `write(item)` for each, in short transactions.
template <class Items, class Write>
void write_in_parts(Store& store, const Items& items, const std::stop_token& stop, const Write& write) {
  for (std::size_t at = 0; at < items.size();) {
    throw_if_stopped(stop);
    Transaction transaction = store.write(Store::Durability::lazy);
    for (const std::size_t end = std::min(items.size(), at + rows_per_commit); at < end; ++at) {
      write(items[at]);
    }
    transaction.commit();
  }
}

/// What has to change about the queue.
struct Arrears {
  std::vector<OfferName> due;
  std::vector<OfferName> settled;
  std::map<FeedKey, Bookmark> bookmarks;

  void add_unmatched(Store& store, FeedKey feed, const TitleNews* news, const std::stop_token& stop) {
    std::vector<OpenOffer> offers;
    store.records().for_each_head(feed, [&](const Head& head) {
      if (head.digest && !head.match.found()) {
        offers.push_back({std::string(head.id), head.version});
      }
    });
    if (news != nullptr) {
      news->narrow_down(store, feed, offers, stop);
    }
    for (OpenOffer& offer : offers) {
      due.push_back({feed, std::move(offer.id)});
    }
  }
};

Arrears find_arrears(Store& store, const Settings& settings, const std::stop_token& stop) {
  const Transaction snapshot = store.snapshot();
  const std::map<FeedKey, Bookmark> last = Bookmarks(store, Bookmarks::Work::review).all();
  const Position position = Stream(store).last_position(std::nullopt);
  Arrears arrears;
  NewsByPosition news(store);
  Position earliest = position;
  std::set<FeedKey> accepting;  // There a new price alone can change a match.
  for (const FeedState& feed : store.feeds().all()) {
    const ShopPointer shop = settings.find(feed.name);
    const bool by_title = !shop || shop->by_title != ByTitle::off;
    const Bookmark reached{titles_stamp(store) + (by_title ? 1 : 0), position};
    const auto before = last.find(feed.key);
    if (feed.name == catalog_id || (before != last.end() && before->second == reached)) {
      continue;
    }
    if (shop && shop->accepts_titles()) {
      accepting.insert(feed.key);
    }
    arrears.bookmarks[feed.key] = reached;
    earliest = before != last.end() ? std::min(earliest, before->second.position) : earliest;
    const TitleNews* since = before != last.end() && before->second.stamp == reached.stamp
                                 ? &news.after(before->second.position)
                                 : nullptr;
    if (feed.matched < feed.offers && (since == nullptr || (by_title && since->has_any_for(feed.key)))) {
      arrears.add_unmatched(store, feed.key, since, stop);
    }
  }
  StoredArticles(store).for_each_change(
      earliest,
      [&](const ArticleChange& change) {
        if (last.contains(change.feed)) {
          (change.head.digest && !change.head.match.found() ? arrears.due : arrears.settled)
              .push_back({change.feed, std::string(change.head.id)});
        }
        return true;
      },
      accepting);
  return arrears;
}

void drop_queue(Store& store) {
  Bookmarks bookmarks(store, Bookmarks::Work::review);
  for (const auto& [feed, bookmark] : bookmarks.all()) {
    Transaction transaction = store.write(Store::Durability::lazy);
    ReviewQueue(store).clear(feed);
    bookmarks.set(feed, std::nullopt);
    transaction.commit();
  }
}

/// Returns whether there were any.
bool rank_some(Store& store, const Settings& settings, Time now, const std::stop_token& stop) {
  std::optional<Transaction> snapshot = store.snapshot();
  const std::vector<OfferName> due = ReviewQueue(store).due(rows_per_commit);
  if (due.empty()) {
    return false;
  }
  const std::vector<RankedOffer> ranked = rank_offers(store, settings, due, now, stop);
  snapshot.reset();
  Transaction transaction = store.write(Store::Durability::lazy);
  for (const OfferName& offer : due) {
    ReviewQueue(store).remove(offer.feed, offer.id);
  }
  for (const RankedOffer& offer : ranked) {
    ReviewQueue(store).save(offer);
  }
  transaction.commit();
  return true;
}

}  // namespace

void refresh_review_queue(Store& store, const Settings& settings, const Clock& clock,
                          const std::stop_token& stop) {
  if (!needs_queue(store)) {
    return drop_queue(store);
  }
  ReviewQueue queue(store);
  const Arrears arrears = find_arrears(store, settings, stop);
  write_in_parts(store, arrears.settled, stop,
                 [&](const OfferName& offer) { queue.remove(offer.feed, offer.id); });
  write_in_parts(store, arrears.due, stop,
                 [&](const OfferName& offer) { queue.mark_due(offer.feed, offer.id); });
  write_in_parts(
      store, std::vector<std::pair<FeedKey, Bookmark>>(arrears.bookmarks.begin(), arrears.bookmarks.end()),
      stop, [&](const auto& one) { Bookmarks(store, Bookmarks::Work::review).set(one.first, one.second); });
  if (queue.due(1).empty()) {
    return;
  }
  {
    const Transaction snapshot = store.snapshot();
    SiteTitles::of(store, SiteTitles::Age::current);
  }
  while (rank_some(store, settings, clock(), stop)) {
  }
  if (std::ranges::none_of(settings.shops, [](const auto& shop) { return shop.second->accepts_titles(); })) {
    SiteTitles::forget();
  }
}

// A position is the time of its commit, in microseconds.
bool is_queue_kept(Store& store) {
  constexpr std::chrono::microseconds most_lag = std::chrono::hours(1);
  const auto bookmarks = Bookmarks(store, Bookmarks::Work::review).all();
  const auto next = bookmarks.empty()
                        ? std::nullopt
                        : Stream(store).batch_from(std::nullopt, bookmarks.begin()->second.position + 1);
  return !bookmarks.empty() && (!next || std::chrono::system_clock::now().time_since_epoch() -
                                                 std::chrono::microseconds(next->position) <
                                             most_lag);
}

}  // namespace pricefeed
