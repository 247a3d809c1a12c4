#include "operate/review/queue_upkeep.hpp"

#include <algorithm>
#include <deque>

#include "base/os/interrupted.hpp"
#include "base/os/parallel.hpp"
#include "import/place/title_news.hpp"
#include "import/place/title_ranker.hpp"
#include "model/thresholds.hpp"
#include "rules/match/consensus.hpp"
#include "store/catalog/articles.hpp"
#include "store/catalog/made_products.hpp"
#include "store/records/bookmarks.hpp"
#include "store/records/stream.hpp"
#include "store/review/ignores.hpp"
#include "store/review/review_queue.hpp"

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
QueueChanges find_changes(Store& store, const Settings& settings, const std::stop_token& stop,
                          const std::function<bool(FeedKey)>& is_anew) {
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

void mark_changes(Store& store, const Settings& settings, const std::stop_token& stop,
                  const std::function<bool(FeedKey)>& is_anew) {
  const QueueChanges changes = find_changes(store, settings, stop, is_anew);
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

/// Offers are one article if they share a GTIN, or else a brand with a part number, or else all their words.
Hash article_key(const OfferName& name, const Article& article) {
  const std::string words = run_together(words_of(article, BrandAliases()));
  const MatchKey key = is_public_gtin(article.keys.gtin) ? article.keys.gtin : article.keys.part;
  return key != 0                 ? static_cast<Hash>(key)
         : !article.title.empty() ? hash_of(words)
                                  : hash_of(name.id, static_cast<Hash>(name.feed));
}

/// Ranks one offer after another, on a connection of its own.
class Suggester {
 public:
  Suggester(const StateFolder& folder, std::span<const SiteTitles> indexes, Time now)
      : store_(folder.path(), Store::Access::read), snapshot_(store_.snapshot()), now_(now) {
    for (const SiteTitles& titles : indexes) {
      rankers_.emplace_back(store_, titles);
    }
  }

  std::optional<RankedOffer> look_at(const OfferName& name, bool by_title) {
    const auto record = store_.records().current(name.feed, name.id);
    if (!record || record->version.deleted || !record->head.product.empty()) {
      return std::nullopt;
    }
    const Offer& offer = record->version.offer;
    TitleQuery query = TitleQuery::of(name.feed, offer, now_);
    // A misfit is not the article that its GTIN names.
    RankedOffer ranked{name, 0,
                       article_key(name, is_misfit(record->head.match) ? Article{offer.brand, offer.title, ""}
                                                                       : query.article)};
    const bool lacks_gtin =
        is_public_gtin(query.article.keys.gtin) && record->head.match == MatchKind::not_in_catalog;
    ranked.missing_gtin = lacks_gtin ? query.article.keys.gtin : 0;
    ranked.brand = comparable(Ignore::Scope::brand, offer.brand);
    ranked.category = comparable(Ignore::Scope::category, offer.category);

    decisions_ = store_.decisions().of(name.feed, name.id);
    const std::vector<std::string> named = products_named(record->head);
    query.article.keys.gtin = named.empty() ? query.article.keys.gtin : 0;
    std::vector<Candidate> candidates;
    for (TitleRanker& ranker : rankers_) {
      std::ranges::copy(by_title ? ranker.rank(query) : std::span<const Candidate>(),
                        std::back_inserter(candidates));
    }
    std::ranges::stable_sort(candidates, std::greater(), &Candidate::confidence);
    for (const Candidate& candidate : candidates) {
      if (named.empty() ? candidate.confidence >= hopeless
                        : std::ranges::count(named, candidate.product) > 0) {
        add(ranked, {std::string(candidate.product), candidate.confidence, candidate.clues.in_words()});
      }
    }
    for (const std::string& product : named) {
      add(ranked, {product, 0, "One of the offer's codes names it."});
    }
    const float confidence =
        ranked.suggestions.empty() ? 0 : std::max(hopeless, ranked.suggestions.front().confidence);
    ranked.promise = (std::ranges::any_of(decisions_, &Decision::is_pin) ? 2.F
                      : is_misfit(record->head.match)                    ? 1.F
                                                                         : 0.F) +
                     confidence / (is_sold_out(offer) ? 2.F : 1.F);
    return ranked;
  }

 private:
  static constexpr std::size_t most_suggestions = 3;
  static constexpr float hopeless = 0.05F;

  /// The products that the offer's codes name, where those codes are ambiguous or it does not fit them.
  std::vector<std::string> products_named(const Head& head) {
    if (leaves_it_to_title(head.match) || head.match == MatchKind::forbidden) {
      return {};
    }
    return store_.product_keys().products_deciding(head.keys);
  }

  void add(RankedOffer& ranked, SuggestedProduct product) {
    if (ranked.suggestions.size() < most_suggestions && !forbids(decisions_, product.id) &&
        std::ranges::count(ranked.suggestions, product.id, &SuggestedProduct::id) == 0) {
      ranked.suggestions.push_back(std::move(product));
    }
  }

  Store store_;
  Transaction snapshot_;
  Time now_;
  std::deque<TitleRanker> rankers_;
  std::vector<Decision> decisions_;
};

/// Finds the products that each of these offers could be, on all cores. An offer that has a product by now,
/// or is gone, gets no rank. Call it within a transaction.
std::vector<std::optional<RankedOffer>> rank_offers(Store& store, const Settings& settings,
                                                    std::span<const DueOffer> offers, Time now,
                                                    const std::stop_token& stop) {
  std::set<FeedKey> by_title;
  for (const FeedState& feed : store.feeds().all()) {
    if (const ShopPointer shop = settings.find(feed.name); !shop || shop->by_title != ByTitle::off) {
      by_title.insert(feed.key);
    }
  }
  const bool needs_titles =
      std::ranges::any_of(offers, [&](const OfferName& offer) { return by_title.contains(offer.feed); });
  std::vector<SiteTitles> titles;
  needs_titles ? titles.push_back(SiteTitles::of(store)) : void();
  needs_titles&& MadeProducts(store).has_grouped() ? titles.push_back(SiteTitles::of_grouped(store)) : void();
  std::vector<std::optional<RankedOffer>> results(offers.size());
  for_each_in_parallel(offers.size(), [&] {
    return [&, suggester = std::make_unique<Suggester>(store.folder(), titles, now)](std::size_t at) {
      throw_if_stopped(stop);
      results[at] = suggester->look_at(offers[at], by_title.contains(offers[at].feed));
    };
  });
  return results;
}

void rank_and_save(Store& store, const Settings& settings, std::span<const DueOffer> due, Time now,
                   const std::stop_token& stop) {
  const auto ranked = [&] {
    const Transaction snapshot = store.snapshot();
    return rank_offers(store, settings, due, now, stop);
  }();
  Transaction transaction = store.write(Store::Durability::lazy);
  for (std::size_t at = 0; at < due.size(); ++at) {
    ReviewQueue(store).save(due[at], ranked[at]);
  }
  transaction.commit();
}

/// Ranks some of the due offers, and returns whether there were any.
bool rank_some(Store& store, const Settings& settings, FeedKey shop, Time now, const std::stop_token& stop) {
  const std::vector<DueOffer> due = ReviewQueue(store).due(shop, threshold::review_rows_per_transaction);
  due.empty() ? void() : rank_and_save(store, settings, due, now, stop);
  return !due.empty();
}

}  // namespace

bool refresh_review_queue(Store& store, const Settings& settings, Time now, const std::stop_token& stop) {
  mark_changes(store, settings, stop, [](FeedKey) { return false; });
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
  mark_changes(store, settings, stop,
               [&](FeedKey feed) { return is_whole && (shop.empty() || feed == only); });
  for (int parts = 0; (is_whole || parts < 3) && rank_some(store, settings, only, now, stop); ++parts) {
  }
}

void rank_at_once(Store& store, const Settings& settings, std::span<const OfferName> offers, Time now,
                  const std::stop_token& stop) {
  std::vector<DueOffer> due;
  Transaction transaction = store.write(Store::Durability::lazy);
  std::ranges::transform(offers, std::back_inserter(due),
                         [&](const OfferName& offer) { return ReviewQueue(store).mark_due(offer, true); });
  transaction.commit();
  rank_and_save(store, settings, due, now, stop);
}

std::int64_t count_unmatched(Store& store, const std::string& shop) {
  const FeedState feed = store.feeds().state_of(shop);
  const Counts site =
      shop.empty() ? store.feeds().site_counts() : Counts{.offers = feed.offers, .matched = feed.matched};
  return site.offers - site.matched;
}

}  // namespace pricefeed
