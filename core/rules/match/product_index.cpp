#include "rules/match/product_index.hpp"

#include <algorithm>

namespace pricefeed {

void ProductIndex::add(MatchKey key, std::string_view product, const Size& size) {
  entries_.push_back({key, products_.add(product)});
  if (!size.empty()) {
    sizes_.push_back({key, size});
  }
  has_pins_ = has_pins_ || key > key_for(KeyOwner::pin, 1);
}

void ProductIndex::seal() {
  const auto comes_first = [&](const Entry& one, const Entry& other) {
    return one.key != other.key ? one.key < other.key : products_[one.product] < products_[other.product];
  };
  if (!std::ranges::is_sorted(entries_, comes_first)) {
    std::ranges::sort(entries_, comes_first);
  }
  std::ranges::sort(sizes_, {}, &StatedSize::key);
  index_ = {};
  index_.insert_all(static_cast<HashIndex::Row>(entries_.size()), [&](HashIndex::Row row) {
    const MatchKey key = entries_[row].key;
    return row == 0 || entries_[row - 1].key != key ? std::optional(hash_of_key(key)) : std::nullopt;
  });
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

std::span<const ProductIndex::Entry> ProductIndex::named_by(MatchKey key) const {
  const auto has_key = [&](const Entry& entry) { return entry.key == key; };
  const auto row = index_.find(hash_of_key(key), [&](HashIndex::Row one) { return has_key(entries_[one]); });
  if (!row) {
    return {};
  }
  const Entry* first = &entries_[*row];
  const bool is_alone = first + 1 == entries_.end() || !has_key(first[1]);
  return {first, is_alone ? first + 1 : std::partition_point(first, entries_.end(), has_key)};
}

bool ProductIndex::contains(MatchKey key, std::string_view product) const {
  return std::ranges::binary_search(named_by(key), product, {},
                                    [&](const Entry& entry) { return products_[entry.product]; });
}

Size ProductIndex::size_under(MatchKey key) const {
  const StatedSize* found = std::ranges::lower_bound(sizes_, key, {}, &StatedSize::key);
  return found != sizes_.end() && found->key == key ? found->size : Size{};
}

MatchKey ProductIndex::key_of(const Match& match, MatchKeys keys) const {
  const MatchKey own = match.kind == MatchKind::mpn ? keys.part : keys.gtin;
  return match.kind == MatchKind::gtin_pin ? key_for(KeyOwner::pin, own)
         : contains(own, match.product)    ? own
                                           : key_for(KeyOwner::made, own);
}

Match ProductIndex::match(MatchKeys keys) const {
  if (const auto pinned = has_pins_ ? named_by(key_for(KeyOwner::pin, keys.gtin)) : std::span<const Entry>();
      !pinned.empty()) {
    return {MatchKind::gtin_pin, products_[pinned.front().product]};
  }
  const Match in_catalog = match_among(keys);
  if (in_catalog.kind != MatchKind::not_in_catalog) {
    return in_catalog;
  }
  // A made product has one key. The offer's GTIN goes first, whatever its part number names.
  const Match by_gtin = match_among({key_for(KeyOwner::made, keys.gtin), 0});
  const Match made = by_gtin.found() ? by_gtin : match_among({0, key_for(KeyOwner::made, keys.part)});
  return made.found() ? made : in_catalog;
}

Match ProductIndex::match_among(MatchKeys keys) const {
  const std::span<const Entry> by_gtin = named_by(keys.gtin);
  const std::span<const Entry> by_part = named_by(keys.part);
  if (by_gtin.size() > 1) {
    return {MatchKind::ambiguous_gtin, ""};
  }
  if (by_gtin.size() == 1) {
    // Variants often share a part number, which then does not speak against the GTIN of one of them.
    const std::string_view product = products_[by_gtin.front().product];
    const bool agree =
        by_part.empty() || products_[by_part.front().product] == product || contains(keys.part, product);
    return agree ? Match{by_part.empty() ? MatchKind::gtin : MatchKind::gtin_and_mpn, product}
                 : Match{MatchKind::keys_disagree, ""};
  }
  if (!by_part.empty()) {
    return by_part.size() == 1 ? Match{MatchKind::mpn, products_[by_part.front().product]}
                               : Match{MatchKind::ambiguous_mpn, ""};
  }
  return {keys.gtin == 0 && keys.part == 0 ? MatchKind::no_key : MatchKind::not_in_catalog, ""};
}

}  // namespace pricefeed
