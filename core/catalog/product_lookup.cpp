#include "catalog/product_lookup.hpp"

#include <algorithm>

namespace pricefeed {

ProductIndex products_for(Store& store, std::size_t count,
                          const std::function<MatchKeys(std::size_t)>& keys_at,
                          const CatalogChanges* pending) {
  ProductIndex products;
  const ProductKeys::Visit add = [&](MatchKey key, std::string_view product) {
    if (pending == nullptr || !pending->removed.contains(key, product)) {
      products.add(key, product);
    }
  };
  constexpr std::int64_t rows_scanned_per_lookup = 6;
  const bool scans =
      static_cast<std::int64_t>(count) * rows_scanned_per_lookup > store.feeds().catalog().offers;
  if (scans) {
    store.product_keys().for_each(add);
  }
  std::vector<MatchKey> wanted;
  for (std::size_t at = 0; at < count && (!scans || pending != nullptr); ++at) {
    wanted.insert(wanted.end(), {keys_at(at).gtin, keys_at(at).part});
  }
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  for (const MatchKey key : wanted) {
    if (!scans) {
      store.product_keys().for_each_with(key, add);
    }
    if (pending != nullptr) {
      pending->added.for_each_named(key, [&](std::string_view product) { products.add(key, product); });
    }
  }
  products.seal();
  return products;
}

}  // namespace pricefeed
