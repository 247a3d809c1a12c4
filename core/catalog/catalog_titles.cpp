#include "catalog/catalog_titles.hpp"

#include <mutex>

#include "match/keys.hpp"
#include "os/build_info.hpp"

namespace pricefeed {

namespace {

std::mutex titles_mutex;
std::shared_ptr<const CatalogTitles> last_titles;

}  // namespace

Hash titles_stamp(Store& store) {
  const auto position = static_cast<Hash>(store.records().last_position(catalog_id));
  return hash_of(store.product_keys().brand_aliases(), hash_of(build_info::source_digest(), position)) | 1;
}

std::shared_ptr<const CatalogTitles> catalog_titles(Store& store) {
  const std::lock_guard lock(titles_mutex);
  const Hash stamp = titles_stamp(store);
  if (!last_titles || last_titles->stamp != stamp) {
    last_titles.reset();
    auto titles = std::make_shared<CatalogTitles>(
        CatalogTitles{stamp, BrandAliases(store.product_keys().brand_aliases())});
    store.records().for_each_current(store.feeds().catalog().key, [&](const Offer& product) {
      titles->index.add(product.id, words_of({product.brand, product.title, product.mpn}, titles->aliases),
                        {!product.gtin.empty(), !product.brand.empty(), !product.mpn.empty()});
    });
    titles->index.seal();
    last_titles = std::move(titles);
  }
  return last_titles;
}

bool has_catalog_titles(Store& store) {
  const std::unique_lock lock(titles_mutex, std::try_to_lock);
  return lock && last_titles && last_titles->stamp == titles_stamp(store);
}

}  // namespace pricefeed
