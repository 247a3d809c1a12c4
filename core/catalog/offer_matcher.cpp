#include "catalog/offer_matcher.hpp"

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
  const bool has_own_keys = (pending != nullptr && pending->has_own_keys) || store.product_keys().has_own();
  std::vector<MatchKey> wanted;
  for (std::size_t at = 0; at < count && (!scans || pending != nullptr); ++at) {
    const auto keys = deciding_keys(keys_at(at));
    wanted.insert(wanted.end(), keys.begin(), has_own_keys ? keys.end() : keys.begin() + 2);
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

Match OfferMatcher::decide(std::string_view id, const Article& offer, const Match& by_codes,
                           std::string_view by_title) {
  if (has_decisions_) {
    decisions_ = store_.decisions().of(feed_, id);
  }
  const auto still_fits = [&](const Decision& pin) {
    const bool fits = is_same_article(pin.article, offer);
    if (!fits) {
      reused_ids.emplace_back(id);
    }
    return fits;
  };
  return resolve_match(decisions_, std::ref(still_fits), by_codes, by_title);
}

}  // namespace pricefeed
