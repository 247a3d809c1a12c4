#include "review/ranking.hpp"

#include <algorithm>
#include <mutex>

#include "match/consensus.hpp"
#include "os/interrupted.hpp"
#include "os/parallel.hpp"
#include "place/title_ranker.hpp"
#include "store/review/ignores.hpp"

namespace pricefeed {

namespace {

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
  Suggester(const StateFolder& folder, const std::optional<SiteTitles>& titles, Time now)
      : store_(folder.path(), Store::Access::read), snapshot_(store_.snapshot()), now_(now) {
    if (titles) {
      ranker_.emplace(store_, *titles);
    }
  }

  std::optional<RankedOffer> look_at(const OfferName& name, bool by_title) {
    const auto record = store_.records().current(name.feed, name.id);
    if (!record || record->version.deleted || !record->head.product.empty()) {
      return std::nullopt;
    }
    const Offer& offer = record->version.offer;
    TitleQuery query = TitleQuery::of(name.feed, offer, now_);
    RankedOffer ranked{name, 0, article_key(name, query.article)};
    const bool lacks_gtin =
        is_public_gtin(query.article.keys.gtin) && record->head.match == MatchKind::not_in_catalog;
    ranked.missing_gtin = lacks_gtin ? query.article.keys.gtin : 0;
    ranked.brand = comparable(Ignore::Scope::brand, offer.brand);
    ranked.category = comparable(Ignore::Scope::category, offer.category);

    decisions_ = store_.decisions().of(name.feed, name.id);
    const std::vector<std::string> named = products_named(record->head);
    query.article.keys.gtin = named.empty() ? query.article.keys.gtin : 0;
    for (const Candidate& candidate : by_title ? ranker_.value().rank(query) : std::span<const Candidate>()) {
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
    ranked.promise = (std::ranges::any_of(decisions_, &Decision::is_pin) ? 2.F : 0.F) +
                     confidence / (is_sold_out(offer) ? 2.F : 1.F);
    return ranked;
  }

 private:
  static constexpr std::size_t most_suggestions = 3;
  static constexpr float hopeless = 0.05F;

  /// The products that the offer's codes name, where those codes are ambiguous.
  std::vector<std::string> products_named(const Head& head) {
    std::vector<std::string> products;
    for (const MatchKey key : {head.keys.gtin, head.keys.part}) {
      if (!leaves_it_to_title(head.match) && head.match != MatchKind::forbidden) {
        std::ranges::move(store_.product_keys().products_with(key), std::back_inserter(products));
      }
    }
    return products;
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
  std::optional<TitleRanker> ranker_;
  std::vector<Decision> decisions_;
};

}  // namespace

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
  const auto titles = needs_titles ? std::optional(SiteTitles::of(store)) : std::nullopt;
  std::vector<std::optional<RankedOffer>> results(offers.size());
  for_each_in_parallel(offers.size(), [&] {
    return [&, suggester = std::make_unique<Suggester>(store.folder(), titles, now)](std::size_t at) {
      throw_if_stopped(stop);
      results[at] = suggester->look_at(offers[at], by_title.contains(offers[at].feed));
    };
  });
  return results;
}

std::int64_t count_unmatched(Store& store, const std::string& shop) {
  const FeedState feed = store.feeds().state_of(shop);
  const Counts site =
      shop.empty() ? store.feeds().site_counts() : Counts{.offers = feed.offers, .matched = feed.matched};
  return site.offers - site.matched;
}

}  // namespace pricefeed
