#include "match/product_index.hpp"

#include <algorithm>

namespace pricefeed {

void ProductIndex::add(MatchKey key, std::string_view product) {
  entries_.push_back({key, products_.add(product)});
}

void ProductIndex::seal() {
  index_ = {};
  index_.insert_all(static_cast<HashIndex::Row>(entries_.size()),
                    [&](HashIndex::Row row) { return std::optional(hash_of_key(entries_[row].key)); });
}

void ProductIndex::prefetch(MatchKeys keys, Depth depth) const {
  for (const MatchKey key : {keys.gtin, keys.part}) {
    if (depth == Depth::bucket) {
      index_.prefetch(hash_of_key(key));
      continue;
    }
    index_.find(hash_of_key(key), [&](HashIndex::Row row) {
      fetch_ahead(depth == Depth::entry ? static_cast<const void*>(&entries_[row])
                                        : products_[entries_[row].product].data());
      return true;
    });
  }
}

bool ProductIndex::contains(MatchKey key) const {
  return find(key, [](std::string_view) { return true; });
}

bool ProductIndex::contains(MatchKey key, std::string_view product) const {
  return find(key, [&](std::string_view named) { return named == product; });
}

Match ProductIndex::match(MatchKeys keys) const {
  struct Named {
    std::string_view product;
    int count = 0;  ///< Up to 2.
  };
  const auto named_by = [&](MatchKey key) {
    Named named;
    find(key, [&](std::string_view product) {
      named.product = product;
      return ++named.count == 2;
    });
    return named;
  };
  const Named by_gtin = named_by(keys.gtin);
  const Named by_part = named_by(keys.part);
  if (by_gtin.count > 1) {
    return {MatchKind::ambiguous_gtin, ""};
  }
  if (by_gtin.count == 1) {
    // Variants often share a part number, which then does not speak against the GTIN of one of them.
    const bool agree =
        by_part.count == 0 || by_part.product == by_gtin.product || contains(keys.part, by_gtin.product);
    return agree ? Match{MatchKind::gtin, by_gtin.product} : Match{MatchKind::keys_disagree, ""};
  }
  if (by_part.count > 0) {
    return by_part.count == 1 ? Match{MatchKind::mpn, by_part.product} : Match{MatchKind::ambiguous_mpn, ""};
  }
  return {keys.gtin == 0 && keys.part == 0 ? MatchKind::no_key : MatchKind::not_in_catalog, ""};
}

std::vector<ProductIndex::Entry> ProductIndex::sorted() const {
  std::vector<Entry> entries(entries_.begin(), entries_.end());
  std::ranges::sort(entries, {}, &Entry::key);
  return entries;
}

}  // namespace pricefeed
