#include "operate/review/audit.hpp"

#include <algorithm>

#include "import/place/matching.hpp"
#include "import/place/title_ranker.hpp"
#include "store/review/review_queue.hpp"

namespace pricefeed {

namespace {

/// The offers whose names have the lowest hashes.
std::vector<OfferName> draw_sample(Store& store, const std::string& shop, std::size_t size, Audit& audit) {
  std::multimap<Hash, OfferName> lowest;
  for (const FeedState& feed : store.feeds().all()) {
    if (!shop.empty() && feed.name != shop) {
      continue;
    }
    store.records().for_each_head(feed.key, [&, seed = hash_of(feed.name)](const Head& head) {
      if (!head.digest || (name_of(head.match) != "gtin" && head.match != MatchKind::mpn)) {
        return;
      }
      ++audit.matched_by_code;
      if (const Hash hash = hash_of(head.id, seed); lowest.size() < size || hash < lowest.rbegin()->first) {
        lowest.emplace(hash, OfferName{feed.key, head.id});
      }
      if (lowest.size() > size) {
        lowest.erase(std::prev(lowest.end()));
      }
    });
  }
  std::vector<OfferName> sample;
  std::ranges::transform(lowest, std::back_inserter(sample), [](const auto& entry) { return entry.second; });
  return sample;
}

SuggestedProduct best_of(std::span<const Candidate> candidates) {
  return candidates.empty()
             ? SuggestedProduct{}
             : SuggestedProduct{std::string(candidates.front().product), candidates.front().confidence};
}

}  // namespace

Audit audit_titles(Store& store, const std::string& shop, std::size_t sample,
                   const std::set<std::int64_t>& percents, Time now) {
  constexpr std::size_t most_mistakes = 5;
  const auto reaches = [](const SuggestedProduct& best, std::int64_t percent) {
    return best.confidence >= static_cast<float>(percent) / 100;
  };
  const Transaction snapshot = store.snapshot();
  Audit audit;
  std::ranges::transform(percents, std::back_inserter(audit.rows),
                         [](std::int64_t percent) { return AuditRow{percent}; });
  TitleRanker ranker(store, SiteTitles::of(store));
  for (const OfferName& name : draw_sample(store, shop, sample, audit)) {
    const auto [head, version] = store.records().current(name.feed, name.id).value();
    TitleQuery query = TitleQuery::of(name.feed, version.offer, now);
    query.article = {query.article.brand, query.article.title, ""};
    const SuggestedProduct best = best_of(ranker.rank(query));
    const SuggestedProduct best_of_rest = best_of(ranker.rank(query, head.product));
    ++audit.sample;
    for (AuditRow& row : audit.rows) {
      (best.id == head.product ? row.right : row.wrong) += reaches(best, row.percent) ? 1 : 0;
      row.wrong_without_product += reaches(best_of_rest, row.percent) ? 1 : 0;
    }
    if (best.id != head.product && reaches(best, *percents.begin())) {
      audit.mistakes.push_back({store.feeds().at(name.feed).name, version.offer,
                                product_with(store, best.id).value(),
                                product_with(store, head.product).value(), best.confidence});
    }
  }
  std::ranges::stable_sort(audit.mistakes, std::greater(), &AuditMistake::confidence);
  audit.mistakes.resize(std::min(audit.mistakes.size(), most_mistakes));
  return audit;
}

}  // namespace pricefeed
