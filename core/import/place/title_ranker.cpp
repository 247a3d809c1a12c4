#include "import/place/title_ranker.hpp"

#include <algorithm>

#include "base/os/interrupted.hpp"
#include "base/os/parallel.hpp"
#include "model/thresholds.hpp"
#include "rules/match/keys.hpp"
#include "store/catalog/articles.hpp"

namespace pricefeed {

TitleQuery TitleQuery::of(FeedKey feed, const Offer& offer, Time now) {
  return {feed, article_of(offer), Terms::of(offer).basis, price_at(offer, now)};
}

std::span<const Candidate> TitleRanker::rank(const TitleQuery& query, std::string_view hidden_product) {
  constexpr std::size_t most_products_kept = 50'000;
  if (peers_.size() > most_products_kept) {
    peers_.clear();
  }
  return matcher_.rank(query.article, {[&](std::string_view product) { return peers_of(product, query); },
                                       &titles_.missing->index, std::to_string(query.feed), hidden_product});
}

Peers TitleRanker::peers_of(std::string_view product, const TitleQuery& query) {
  const auto [entry, is_new] = peers_.try_emplace(product);
  std::vector<Peer>& all = entry->second;
  if (is_new) {
    StoredArticles(store_).for_each_peer(product, [&](const PeerOffer& peer) {
      all.push_back({peer.feed, words_of(peer.article, titles_.catalog->aliases), peer.basis, peer.price});
    });
  }
  Peers peers;
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = 0;
  for (const Peer& peer : all) {
    if (peer.feed == query.feed) {
      continue;
    }
    if (!peer.words.empty() && peers.titles.size() < TitleMatcher::most_peers &&
        std::ranges::count(peers.titles, peer.words) == 0) {
      peers.titles.emplace_back(peer.words);
    }
    if (peer.basis == query.basis) {
      lowest = std::min(lowest, peer.price.e4);
      highest = std::max(highest, peer.price.e4);
    }
  }
  if (const auto price = static_cast<float>(query.price.e4); highest > 0 && price > 0) {
    peers.price_factor =
        std::max({1.F, price / static_cast<float>(highest), static_cast<float>(lowest) / price});
  }
  return peers;
}

TitleMatches::TitleMatches(Store& store, SiteTitles site_titles, std::size_t count, const QueryAt& query_at,
                           float least_confidence, const std::stop_token& stop)
    : titles(std::move(site_titles)), products(count) {
  const auto match = [&](Store& connection, TitleRanker& ranker, std::size_t at) {
    throw_if_stopped(stop);
    const auto candidates = ranker.rank(query_at(connection, at));
    products[at] = !candidates.empty() && candidates.front().confidence >= least_confidence
                       ? candidates.front().product
                       : "";
  };
  if (count >= threshold::titles_worth_threads) {
    struct Worker {
      Worker(const StateFolder& folder, const SiteTitles& all)
          : store(folder.path(), Store::Access::read), snapshot(store.snapshot()), ranker(store, all) {}

      Store store;
      Transaction snapshot;
      TitleRanker ranker;
    };
    for_each_in_parallel(count, [&] {
      return [&, own = std::make_unique<Worker>(store.folder(), titles)](std::size_t at) {
        match(own->store, own->ranker, at);
      };
    });
  } else if (count > 0) {
    TitleRanker ranker(store, titles);
    for (std::size_t at = 0; at < count; ++at) {
      match(store, ranker, at);
    }
  }
}

}  // namespace pricefeed
