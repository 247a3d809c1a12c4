#include "import/place/site_titles.hpp"

#include <algorithm>
#include <future>
#include <mutex>
#include <numeric>

#include "base/os/build_info.hpp"
#include "import/place/title_news.hpp"
#include "model/thresholds.hpp"
#include "store/catalog/articles.hpp"
#include "store/catalog/made_products.hpp"
#include "store/records/stream.hpp"

namespace pricefeed {

namespace {

std::mutex titles_mutex;
SiteTitles last_titles;
std::shared_ptr<CatalogTitles> last_grouped;

Hash catalog_stamp(Store& store) {
  return titles_stamp(store) ^ static_cast<Hash>(store.records().last_position(catalog_id));
}

/// Reads either the grouped products or all others. Its index is not sealed yet.
std::shared_ptr<CatalogTitles> read_catalog(Store& store, bool wants_grouped) {
  auto titles = std::make_shared<CatalogTitles>(
      CatalogTitles{catalog_stamp(store), BrandAliases(store.product_keys().brand_aliases())});
  const std::vector<std::string> grouped = MadeProducts(store).grouped_ids();
  store.records().for_each_current(store.feeds().catalog().key, [&](const Offer& product) {
    if (std::ranges::binary_search(grouped, product.id) == wants_grouped) {
      titles->index.add(product.id, {product.brand, product.title, product.mpn, {}, product.content},
                        titles->aliases, !product.gtin.empty());
      titles->has_gtins = titles->has_gtins || !product.gtin.empty();
    }
  });
  for (const std::string& name : titles->aliases.first_names()) {
    titles->index.add_brand(name);
  }
  return titles;
}

std::shared_ptr<const MissingTitles> index_missing(Store& store, const CatalogTitles& catalog) {
  constexpr std::size_t titles_per_gtin = 2;
  struct Unknown {
    MatchKey gtin;
    FeedKey feed;
    VersionId version;
    TextPool::Ref words{};
  };
  LargeArray<Unknown> all;
  if (catalog.has_gtins) {  // Else any of them could be one of its products.
    StoredArticles(store).for_each_unknown([&](FeedKey feed, MatchKey gtin, VersionId version) {
      all.push_back({gtin, feed, version});
    });
  }
  std::ranges::stable_sort(all, {}, &Unknown::gtin);
  LargeArray<Unknown> chosen;
  for (std::size_t at = 0; at < all.size(); ++at) {
    if (at < titles_per_gtin || all[at - titles_per_gtin].gtin != all[at].gtin) {
      chosen.push_back(all[at]);
    }
  }
  // They are read in the order of their pages, and indexed in one that does not depend on which shop came
  // first.
  std::vector<std::size_t> by_version(chosen.size());
  std::iota(by_version.begin(), by_version.end(), 0);
  std::ranges::sort(by_version, {}, [&](std::size_t at) { return chosen[at].version; });

  auto missing = std::make_shared<MissingTitles>(MissingTitles{Stream(store).last_position(std::nullopt)});
  Article article;
  TextPool texts;
  for (const std::size_t at : by_version) {
    chosen[at].words = texts.add(
        StoredArticles(store).load(chosen[at].version, article) ? words_of(article, catalog.aliases) : "");
  }
  for (const Unknown& one : chosen) {
    missing->index.add(std::to_string(one.feed), texts[one.words], {});
  }
  missing->index.seal();
  return missing;
}

bool will_do(const MissingTitles& missing, Store& store, SiteTitles::Age age) {
  const bool is_recent = std::chrono::steady_clock::now() - missing.made_at < std::chrono::minutes(10);
  return (age == SiteTitles::Age::recent && is_recent && !SiteTitles::is_small(store)) ||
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
    const auto catalog = read_catalog(store, false);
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

SiteTitles SiteTitles::of_grouped(Store& store) {
  const auto missing = of(store).missing;
  const std::lock_guard lock(titles_mutex);
  if (!last_grouped || last_grouped->stamp != catalog_stamp(store)) {
    last_grouped.reset();
    const auto grouped = read_catalog(store, true);
    grouped->index.seal();
    last_grouped = grouped;
  }
  return {last_grouped, missing};
}

bool SiteTitles::is_small(Store& store) {
  return store.feeds().catalog().offers <= threshold::small_catalog &&
         store.feeds().site_counts().offers <= threshold::small_site;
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
  last_grouped.reset();
}

}  // namespace pricefeed
