#include "inspect/review.hpp"

#include <atomic>
#include <future>
#include <thread>

#include <fmt/format.h>

#include "catalog/offer_matcher.hpp"
#include "import/offer_matches.hpp"
#include "inspect/match_words.hpp"
#include "match/keys.hpp"

namespace pricefeed {
namespace {

constexpr std::size_t most_suggestions = 3;
constexpr float least_confidence = 0.02F;

struct Ranked {
  float promise;
  const FeedState* feed;
  VersionId version;
};

/// Finds the products that an unmatched offer could be. Each thread has its own, and they take turns at the
/// store.
class Suggester {
 public:
  Suggester(Store& store, std::mutex& store_mutex, const Settings& settings)
      : store_(store), store_mutex_(store_mutex), settings_(settings) {}

  /// Ranks the products for one offer. Unless `in_full`, a suggestion has only its id and confidence.
  Unmatched look_at(const FeedState& feed, VersionId version, bool in_full) {
    std::unique_lock turn(store_mutex_);
    store_.records().load(version, version_);
    const Offer& offer = version_.offer;
    const StoredHead head = store_.records().head(feed.key, offer.id).value();
    const std::vector<Decision> decisions = store_.decisions().of(feed.key, offer.id);
    Unmatched item{feed.name, offer, in_full ? match_in_words(store_, feed.key, head, offer) : "",
                   std::ranges::any_of(decisions, &Decision::is_pin)};
    item.stamp = in_full ? OfferStamp::of(store_, feed.key, offer.id) : OfferStamp{};
    const std::vector<std::string> named = products_named(head);
    const ShopPointer shop = settings_.find(feed.name);
    if (!shop || shop->by_title != ByTitle::off) {
      Article article = article_of(offer);
      article.keys.gtin = named.empty() ? article.keys.gtin : 0;
      TitleMatcher& titles = matcher();
      turn.unlock();
      const std::span<const Candidate> candidates = titles.rank(article);
      turn.lock();
      for (const Candidate& candidate : candidates) {
        if (named.empty() ? candidate.confidence >= least_confidence
                          : std::ranges::count(named, candidate.product) > 0) {
          add(item, candidate.product, candidate.confidence, in_full ? candidate.clues.in_words() : "",
              decisions);
        }
      }
    }
    for (const std::string& product : named) {
      add(item, product, 0, "one of its codes names it", decisions);
    }
    for (Suggestion& suggestion : in_full ? std::span(item.suggestions) : std::span<Suggestion>()) {
      suggestion.product = product_with(store_, suggestion.product.id).value();
    }
    return item;
  }

 private:
  /// The products that the offer's codes name, where those codes are ambiguous.
  std::vector<std::string> products_named(const StoredHead& head) {
    std::vector<std::string> products;
    for (const MatchKey key : {head.keys.gtin, head.keys.part}) {
      if (!leaves_it_to_title(head.match) && head.match != MatchKind::forbidden) {
        store_.product_keys().for_each_with(
            key, [&](MatchKey, std::string_view product) { products.emplace_back(product); });
      }
    }
    return products;
  }

  static void add(Unmatched& item, std::string_view product, float confidence, std::string evidence,
                  const std::vector<Decision>& decisions) {
    const auto is_it = [&](const Suggestion& known) { return known.product.id == product; };
    if (item.suggestions.size() < most_suggestions && !forbids(decisions, product) &&
        std::ranges::none_of(item.suggestions, is_it)) {
      item.suggestions.push_back({{}, confidence, std::move(evidence)});
      item.suggestions.back().product.id = product;
    }
  }

  TitleMatcher& matcher() {
    if (!titles_) {
      titles_ = catalog_titles(store_);
      matcher_.emplace(titles_->index, titles_->aliases);
    }
    return *matcher_;
  }

  Store& store_;
  std::mutex& store_mutex_;
  const Settings& settings_;
  Version version_;
  std::shared_ptr<const CatalogTitles> titles_;
  std::optional<TitleMatcher> matcher_;
};

float promise_of(const Unmatched& item) {
  const float confidence = item.suggestions.empty() ? 0 : item.suggestions.front().confidence;
  return (item.was_pinned ? 2.F : 0.F) + confidence / (item.offer.availability == "out_of_stock" ? 2.F : 1.F);
}

/// Works out the promise of the offers at those positions, on all cores.
void rank_places(std::vector<Ranked>& places, std::span<const std::size_t> positions, Store& store,
                 const Settings& settings, const std::stop_token& stop) {
  std::mutex store_mutex;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    Suggester suggester(store, store_mutex, settings);
    for (std::size_t at = next++; at < positions.size(); at = next++) {
      throw_if_stopped(stop);
      Ranked& place = places[positions[at]];
      place.promise = promise_of(suggester.look_at(*place.feed, place.version, false));
    }
  };
  std::vector<std::future<void>> workers(std::clamp(std::thread::hardware_concurrency(), 1U, 4U));
  std::ranges::generate(workers, [&] { return std::async(std::launch::async, work); });
  std::ranges::for_each(workers, &std::future<void>::get);
}

std::vector<MissingProduct> missing_products(Store& store, const ReviewOptions& options) {
  std::vector<MissingProduct> missing;
  Version version;
  for (const SharedGtin& shared :
       store.records().unknown_gtins(options.shop, static_cast<std::int64_t>(options.limit))) {
    store.records().load(shared.example, version);
    missing.push_back({version.offer});
    std::ranges::transform(split(shared.shops, ","), std::back_inserter(missing.back().shops),
                           [](auto shop) { return std::string(shop); });
    std::ranges::sort(missing.back().shops);
  }
  return missing;
}

}  // namespace

Review Reviewer::review(Store& store, const Settings& settings, const ReviewOptions& options) {
  const std::lock_guard lock(mutex_);
  const Transaction snapshot = store.snapshot();
  std::unordered_map<VersionId, float> known = std::exchange(promise_, {});
  if (const Hash stamp = titles_stamp(store); std::exchange(stamp_, stamp) != stamp) {
    known.clear();
  }
  Review review;
  review.has_catalog = store.feeds().catalog().offers > 0;
  if (!review.has_catalog) {
    return review;
  }
  std::mutex store_mutex;
  Suggester suggester(store, store_mutex, settings);
  std::vector<Ranked> places;
  std::vector<std::size_t> to_rank;
  const std::vector<FeedState> feeds = store.feeds().all();
  for (const FeedState& feed : feeds) {
    if (feed.name == catalog_id || (!options.shop.empty() && feed.name != options.shop)) {
      continue;
    }
    for (const auto& [version, is_decided] : store.records().unmatched(feed.key)) {
      throw_if_stopped(options.stop);
      float& promise = places.emplace_back(Ranked{-1, &feed, version}).promise;
      if (is_decided) {
        promise = promise_of(suggester.look_at(feed, version, false));
      } else if (const auto remembered = known.find(version); remembered != known.end()) {
        promise = promise_[version] = remembered->second;
      } else if (std::ssize(to_rank) < options.most_to_rank) {
        to_rank.push_back(places.size() - 1);
      } else {
        ++review.unranked;
      }
    }
  }
  rank_places(places, to_rank, store, settings, options.stop);
  for (const std::size_t at : to_rank) {
    promise_[places[at].version] = places[at].promise;
  }
  if (!options.shop.empty()) {
    promise_.merge(known);
  }
  review.unmatched = std::ssize(places);
  std::ranges::stable_sort(places, std::greater(), &Ranked::promise);
  for (std::size_t at = options.offset; at < places.size() && review.offers.size() < options.limit; ++at) {
    review.offers.push_back(suggester.look_at(*places[at].feed, places[at].version, true));
  }
  review.missing = missing_products(store, options);
  return review;
}

}  // namespace pricefeed
