#include "catalog/product_change.hpp"

#include <algorithm>
#include <tuple>

#include "match/keys.hpp"
#include "match/title.hpp"

namespace pricefeed {

void note_product_change(CatalogChanges& changes, const BrandAliases& aliases, const Offer* before,
                         const Offer& after, bool is_removed) {
  const auto old_keys = before != nullptr ? keys_of_product(*before, aliases) : std::vector<MatchKey>();
  const auto new_keys = keys_of_product(after, aliases);
  changes.note_keys(after.id, old_keys, new_keys);
  const auto identity = [](const Offer& product) {
    return std::tie(product.title, product.brand, product.gtin, product.mpn);
  };
  changes.has_new_products = changes.has_new_products || before == nullptr;
  if (before != nullptr && (is_removed || identity(*before) != identity(after))) {
    changes.altered.insert(after.id);
  }
  const bool has_other_codes = !old_keys.empty() && !new_keys.empty() &&
                               std::ranges::find_first_of(old_keys, new_keys) == old_keys.end();
  if (is_removed || (before != nullptr && has_other_codes &&
                     !is_same_article({"", before->title, ""}, {"", after.title, ""}))) {
    changes.gone.insert(after.id);
  }
}

}  // namespace pricefeed
