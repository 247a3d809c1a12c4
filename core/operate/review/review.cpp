#include "operate/review/review.hpp"

#include <algorithm>
#include <unordered_set>

#include "import/place/matching.hpp"
#include "operate/inspect/match_words.hpp"
#include "operate/review/queue_upkeep.hpp"
#include "store/review/review_queue.hpp"

namespace pricefeed {

namespace {

using Ranking = std::vector<RankedOffer>;

/// One page of the articles and one of the missing GTINs, each with its offers. A list has an item more if it
/// goes on.
struct Selection {
  std::vector<Ranking> articles;
  std::vector<Ranking> missing;
};

/// Puts an article at its kept place, and takes it away from any other.
void keep_place(std::vector<Ranking>& articles, Ranking kept, std::size_t place) {
  std::erase_if(articles,
                [&](const Ranking& offers) { return offers.front().article == kept.front().article; });
  articles.insert(articles.begin() + static_cast<std::ptrdiff_t>(std::min(place, articles.size())),
                  std::move(kept));
}

Selection select_from_queue(Store& store, const ReviewOptions& options, Review& review) {
  constexpr std::int64_t most_shops = 500;
  const FeedKey shop = options.shop.empty() ? 0 : store.feeds().state_of(options.shop).key;
  if (shop == 0 && !options.shop.empty()) {  // It has never been imported.
    return {};
  }
  ReviewQueue queue(store);
  Selection selection;
  std::unordered_set<Hash> seen;
  queue.for_each_article(shop, [&](Hash article) {
    if (seen.insert(article).second && seen.size() > options.offset) {
      selection.articles.push_back(
          queue.offers_of(article, shop, static_cast<std::int64_t>(options.most_per_article)));
    }
    return selection.articles.size() <= options.limit;
  });
  for (const MatchKey gtin : options.offset == 0
                                 ? queue.shared_gtins(shop, static_cast<std::int64_t>(options.missing_offset),
                                                      static_cast<std::int64_t>(options.limit + 1))
                                 : std::vector<MatchKey>()) {
    selection.missing.push_back(queue.offers_of(static_cast<Hash>(gtin), 0, most_shops));
  }
  review.ignored = queue.count_ignored(shop);
  review.unranked = queue.count_never_ranked(shop);
  review.unmatched = std::max<std::int64_t>(0, count_unmatched(store, options.shop) - review.ignored);
  return selection;
}

/// Nothing if the offer has left the review since it was ranked.
std::optional<Unmatched> in_full(Store& store, const RankedOffer& ranked) {
  const auto record = store.records().current(ranked.feed, ranked.id);
  if (!record || record->version.deleted || !record->head.product.empty()) {
    return std::nullopt;
  }
  const std::vector<Decision> decisions = store.decisions().of(ranked.feed, ranked.id);
  Unmatched item{store.feeds().at(ranked.feed).name,
                 record->version.offer,
                 match_in_words(store, ranked.feed, record->head, record->version.offer),
                 std::ranges::any_of(decisions, &Decision::is_pin),
                 {},
                 record->head.offline.is_blocked()};
  for (const auto& [id, confidence, evidence] : ranked.suggestions) {
    if (const auto product = product_with(store, id); product && !forbids(decisions, id)) {
      item.suggestions.push_back({*product, confidence, evidence});
    }
  }
  return item;
}

}  // namespace

Review review_offers(Store& store, const Settings& settings, const ReviewOptions& options, Time now) {
  catch_up_on_review(store, settings, options.shop, options.ranks_all, now, options.stop);
  if (options.kept_place) {
    rank_at_once(store, settings, options.kept_place->offers, now, options.stop);
  }
  const Transaction snapshot = store.snapshot();
  Review review;
  Selection selection = select_from_queue(store, options, review);
  if (const auto& kept = options.kept_place) {
    if (const Ranking own = ReviewQueue(store).find(kept->offers.front());
        !own.empty() && in_full(store, own.front())) {
      keep_place(selection.articles,
                 ReviewQueue(store).offers_of(own.front().article, store.feeds().state_of(options.shop).key,
                                              static_cast<std::int64_t>(options.most_per_article)),
                 kept->place);
    }
  }
  review.has_more = selection.articles.size() > options.limit;
  selection.articles.resize(std::min(selection.articles.size(), options.limit));
  review.has_more_missing = selection.missing.size() > options.limit;
  selection.missing.resize(std::min(selection.missing.size(), options.limit));
  for (const Ranking& article : selection.articles) {
    ArticleOffers offers;
    for (const RankedOffer& ranked : article) {
      if (auto item = in_full(store, ranked)) {
        offers.push_back(std::move(*item));
      }
    }
    if (!offers.empty()) {
      review.articles.push_back(std::move(offers));
    }
  }
  for (const Ranking& offers : selection.missing) {
    std::set<std::string> shops;
    for (const RankedOffer& offer : offers) {
      shops.insert(store.feeds().at(offer.feed).name);
    }
    if (const auto example = store.records().live(offers.front().feed, offers.front().id)) {
      review.missing.push_back({*example, {shops.begin(), shops.end()}});
    }
  }
  return review;
}

std::vector<SureSuggestion> sure_suggestions(Store& store, const Settings& settings, const std::string& shop,
                                             float confidence, Time now) {
  catch_up_on_review(store, settings, shop, true, now, {});
  const Transaction snapshot = store.snapshot();
  std::vector<SureSuggestion> sure;
  if (!shop.empty() && !store.feeds().find(shop)) {
    return sure;
  }
  for (const RankedOffer& ranked :
       ReviewQueue(store).promising(store.feeds().state_of(shop).key, confidence / 2)) {
    const bool is_sure = !ranked.suggestions.empty() && ranked.suggestions.front().confidence >= confidence;
    if (const auto item = is_sure ? in_full(store, ranked) : std::nullopt;
        item && !item->was_pinned && !item->suggestions.empty()) {
      const Suggestion& best = item->suggestions.front();
      sure.push_back({item->shop, item->offer.id, item->offer.title, best.product.id, best.product.title,
                      best.confidence});
    }
  }
  std::ranges::stable_sort(sure, std::greater(), &SureSuggestion::confidence);
  return sure;
}

}  // namespace pricefeed
