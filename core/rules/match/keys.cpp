#include "rules/match/keys.hpp"

#include <algorithm>
#include <array>

#include "base/text/text.hpp"
#include "model/gtin.hpp"

namespace pricefeed {
namespace {

MatchKey gtin_key(std::string_view text) {
  const auto gtin = Gtin::parse(text);
  return gtin ? gtin->number() : 0;
}

/// Zero for none. Brands recur, and folding one that is not ASCII is slow, so the last ones are remembered.
Hash hash_of_brand(const std::string& brand) {
  thread_local std::array<std::pair<std::string, Hash>, 256> recent;
  auto& [name, hash] = recent.at(hash_of(brand) % recent.size());
  if (name != brand) {
    const std::string key = folded(brand);
    name = brand;
    hash = key.empty() ? 0 : hash_of(key);
  }
  return hash;
}

MatchKey part_key(const std::string& brand_name, const std::string& mpn) {
  const Hash brand = hash_of_brand(brand_name);
  const std::string part = folded(mpn);
  // What people type when there is no part number would match all else that has none.
  constexpr auto placeholders = std::to_array<std::string_view>(
      {"", "0", "n/a", "na", "none", "null", "nvt", "n.v.t.", "unknown", "doesnotapply"});
  if (brand == 0 || std::ranges::count(placeholders, part) > 0) {
    return 0;
  }
  return -static_cast<MatchKey>(hash_of(part, brand) >> 1) - 1;
}

}  // namespace

MatchKeys keys_of_offer(const Offer& offer) {
  return {gtin_key(offer.gtin), part_key(offer.brand, offer.mpn)};
}

std::vector<MatchKey> keys_of_product(const Offer& product, const BrandAliases& aliases, KeyOwner owner) {
  std::vector<MatchKey> keys;
  for (const std::string& brand : aliases.names_of(product.brand)) {
    keys.push_back(part_key(brand, product.mpn));
  }
  for (const std::string_view gtin : split(product.gtin, "|")) {
    keys.push_back(gtin_key(gtin));
  }
  std::erase(keys, 0);
  std::ranges::transform(keys, keys.begin(), [&](MatchKey key) { return key_for(owner, key); });
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace pricefeed
