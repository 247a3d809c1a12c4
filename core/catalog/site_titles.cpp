#include "catalog/site_titles.hpp"

#include <algorithm>
#include <future>
#include <mutex>

#include "catalog/title_news.hpp"
#include "os/build_info.hpp"
#include "store/articles.hpp"
#include "store/stream.hpp"

namespace pricefeed {

namespace {

std::mutex titles_mutex;
SiteTitles last_titles;

Hash catalog_stamp(Store& store) {
  return titles_stamp(store) ^ static_cast<Hash>(store.records().last_position(catalog_id));
}

bool is_small(Store& store) {
  return store.feeds().catalog().offers <= 100'000 && store.feeds().site_counts().offers <= 200'000;
}

/// Its index is not sealed yet.
std::shared_ptr<CatalogTitles> read_catalog(Store& store) {
  auto titles = std::make_shared<CatalogTitles>(
      CatalogTitles{catalog_stamp(store), BrandAliases(store.product_keys().brand_aliases())});
  store.records().for_each_current(store.feeds().catalog().key, [&](const Offer& product) {
    titles->index.add(product.id, words_of({product.brand, product.title, product.mpn}, titles->aliases),
                      {!product.gtin.empty(), !product.brand.empty(), !product.mpn.empty()});
    titles->has_gtins = titles->has_gtins || !product.gtin.empty();
  });
  return titles;
}

std::shared_ptr<const MissingTitles> index_missing(Store& store, const CatalogTitles& catalog) {
  constexpr std::size_t titles_per_gtin = 2;
  struct Unknown {
    MatchKey gtin;
    FeedKey feed;
    VersionId version;
  };
  LargeArray<Unknown> all;
  if (catalog.has_gtins) {  // Else any of them could be one of its products.
    StoredArticles(store).for_each_unknown([&](FeedKey feed, MatchKey gtin, VersionId version) {
      all.push_back({gtin, feed, version});
    });
  }
  std::ranges::sort(all, {}, [](const Unknown& one) { return std::tie(one.gtin, one.feed, one.version); });
  LargeArray<Unknown> chosen;
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (at < titles_per_gtin || all[at - titles_per_gtin].gtin != all[at].gtin) {
      chosen.push_back(all[at]);
    }
  }
  std::ranges::sort(chosen, {}, &Unknown::version);

  auto missing = std::make_shared<MissingTitles>(MissingTitles{Stream(store).last_position(std::nullopt)});
  Article article;
  for (const Unknown& one : chosen) {
    if (StoredArticles(store).load(one.version, article)) {
      missing->index.add(std::to_string(one.feed), words_of(article, catalog.aliases), {});
    }
  }
  missing->index.seal();
  return missing;
}

bool will_do(const MissingTitles& missing, Store& store, SiteTitles::Age age) {
  const bool is_recent = std::chrono::steady_clock::now() - missing.made_at < std::chrono::minutes(10);
  return (age == SiteTitles::Age::recent && is_recent && !is_small(store)) ||
         !TitleNews::is_any_after(store, missing.position);
}

}  // namespace

Hash titles_stamp(Store& store) {
  return hash_of(store.product_keys().brand_aliases(), hash_of(build_info::source_digest()));
}

SiteTitles SiteTitles::of(Store& store, Age age) {
  const std::lock_guard lock(titles_mutex);
  if (!last_titles.catalog || last_titles.catalog->stamp != catalog_stamp(store)) {
    last_titles = {};
    const auto catalog = read_catalog(store);
    auto sealing = std::async(std::launch::async, [&] { catalog->index.seal(); });
    const auto missing = index_missing(store, *catalog);
    sealing.get();
    last_titles = {catalog, missing};
  } else if (!last_titles.missing || !will_do(*last_titles.missing, store, age)) {
    last_titles.missing.reset();
    last_titles.missing = index_missing(store, *last_titles.catalog);
  }
  return last_titles;
}

bool SiteTitles::are_at_hand(Store& store) {
  const std::unique_lock lock(titles_mutex, std::try_to_lock);
  return is_small(store) ||
         (lock && last_titles.missing && last_titles.catalog->stamp == catalog_stamp(store) &&
          will_do(*last_titles.missing, store, Age::recent));
}

void SiteTitles::forget() {
  const std::lock_guard lock(titles_mutex);
  last_titles = {};
}

}  // namespace pricefeed
