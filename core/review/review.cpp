#include "review/review.hpp"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "catalog/offer_matcher.hpp"
#include "inspect/match_words.hpp"
#include "review/queue_upkeep.hpp"
#include "review/ranking.hpp"
#include "store/ignores.hpp"

namespace pricefeed {

namespace {

using Ranking = std::vector<RankedOffer>;

/// One page of the articles and one of the missing GTINs, each with its offers. A list has an item more if it
/// goes on.
struct Selection {
  std::vector<Ranking> articles;
  std::vector<Ranking> missing;
};

/// Ranks up to `most` of the offers that are not ignored, those with a decision first. It counts them in the
/// review.
Ranking rank_now(Store& store, const Settings& settings, const ReviewOptions& options, std::size_t most,
                 Time now, Review& review) {
  std::vector<OfferName> offers;
  for (const FeedState& feed : store.feeds().all()) {
    if (feed.name == catalog_id || (!options.shop.empty() && feed.name != options.shop)) {
      continue;
    }
    const bool has_ignores = !Ignores(store).all(feed.key).empty();
    const auto take = [&](std::string_view id) {
      if (has_ignores &&
          Ignores(store).covers(feed.key, store.records().live(feed.key, std::string(id)).value())) {
        ++review.ignored;
      } else {
        offers.push_back({feed.key, std::string(id)});
      }
    };
    std::set<std::string, std::less<>> lapsed;
    for (const Decision& decision : store.decisions().all(feed.key)) {
      if (const auto record =
              decision.lapse.empty() ? std::nullopt : store.records().current(feed.key, decision.offer);
          record && !record->version.deleted && record->head.product.empty() &&
          lapsed.insert(decision.offer).second) {
        take(decision.offer);
      }
    }
    store.records().for_each_unmatched(feed.key, [&](std::string_view id) {
      if (offers.size() < most && !lapsed.contains(id)) {
        take(id);
      }
      return offers.size() < most;
    });
  }
  Ranking ranking = rank_offers(store, settings, offers, now, options.stop);
  review.unranked = offers.size() < most ? 0
                                         : std::max<std::int64_t>(0, count_unmatched(store, options.shop) -
                                                                         review.ignored - std::ssize(offers));
  review.unmatched = std::ssize(ranking) + review.unranked;
  std::ranges::stable_sort(ranking, std::greater(), &RankedOffer::promise);
  return ranking;
}

std::size_t count_shops(const Ranking& offers) {
  std::set<FeedKey> shops;
  std::ranges::transform(offers, std::inserter(shops, shops.end()), &RankedOffer::feed);
  return shops.size();
}

/// Puts an article at its kept place, and takes it away from any other.
void keep_place(std::vector<Ranking>& articles, Ranking kept, std::size_t place) {
  std::erase_if(articles,
                [&](const Ranking& offers) { return offers.front().article == kept.front().article; });
  articles.insert(articles.begin() + static_cast<std::ptrdiff_t>(std::min(place, articles.size())),
                  std::move(kept));
}

Selection select_from(Ranking ranking, const ReviewOptions& options) {
  std::unordered_map<Hash, std::size_t> places;
  std::vector<Ranking> articles;
  for (RankedOffer& offer : ranking) {
    const std::size_t place = places.try_emplace(offer.article, articles.size()).first->second;
    (place < articles.size() ? articles[place] : articles.emplace_back()).push_back(std::move(offer));
  }
  Selection selection;
  std::ranges::copy_if(articles, std::back_inserter(selection.missing), [&](const Ranking& offers) {
    return options.offset == 0 && offers.front().missing_gtin != 0 && count_shops(offers) > 1;
  });
  std::ranges::sort(selection.missing, {}, [](const Ranking& offers) {
    return std::pair(~count_shops(offers), offers.front().missing_gtin);
  });
  selection.missing.erase(selection.missing.begin(),
                          selection.missing.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                          options.missing_offset, selection.missing.size())));
  for (std::size_t at = options.offset; at < articles.size() && selection.articles.size() <= options.limit;
       ++at) {
    articles[at].resize(std::min(articles[at].size(), options.most_per_article));
    selection.articles.push_back(std::move(articles[at]));
  }
  return selection;
}

Selection select_from_queue(Store& store, const ReviewOptions& options, Review& review) {
  constexpr std::int64_t most_shops = 500;
  const FeedKey shop = options.shop.empty() ? 0 : store.feeds().state_of(options.shop).key;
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
                 OfferStamp::of(store, ranked.feed, ranked.id)};
  for (const auto& [id, confidence, evidence] : ranked.suggestions) {
    if (const auto product = product_with(store, id); product && !forbids(decisions, id)) {
      item.suggestions.push_back({*product, confidence, evidence});
    }
  }
  return item;
}

std::optional<MissingProduct> as_missing(Store& store, const Ranking& offers) {
  const auto example = store.records().live(offers.front().feed, offers.front().id);
  std::set<std::string> shops;
  for (const RankedOffer& offer : offers) {
    shops.insert(store.feeds().at(offer.feed).name);
  }
  return example ? std::optional(MissingProduct{*example, {shops.begin(), shops.end()}}) : std::nullopt;
}

}  // namespace

Review review_offers(Store& store, const Settings& settings, const ReviewOptions& options, Time now) {
  constexpr std::size_t most_ranked_on_the_spot = 10'000;
  const Transaction snapshot = store.snapshot();
  Review review;
  const bool uses_queue = !options.ranks_all && needs_queue(store) && is_queue_kept(store);
  Selection selection =
      uses_queue ? select_from_queue(store, options, review)
                 : select_from(rank_now(store, settings, options,
                                        options.ranks_all ? SIZE_MAX : most_ranked_on_the_spot, now, review),
                               options);
  if (const auto& kept = options.kept_place) {
    const OfferName name{store.feeds().state_of(kept->shop).key, kept->offer};
    if (Ranking own = uses_queue ? ReviewQueue(store).find(name)
                                 : rank_offers(store, settings, {&name, 1}, now, options.stop);
        !own.empty() && in_full(store, own.front())) {
      keep_place(selection.articles, std::move(own), kept->place);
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
    if (auto missing = as_missing(store, offers)) {
      review.missing.push_back(std::move(*missing));
    }
  }
  return review;
}

std::vector<SureSuggestion> sure_suggestions(Store& store, const Settings& settings, const std::string& shop,
                                             float confidence, Time now) {
  const Transaction snapshot = store.snapshot();
  Review counts;
  std::vector<SureSuggestion> sure;
  for (const RankedOffer& ranked : rank_now(store, settings, {shop}, SIZE_MAX, now, counts)) {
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
