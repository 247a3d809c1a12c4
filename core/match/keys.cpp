#include "match/keys.hpp"

#include <algorithm>
#include <array>

#include "model/gtin.hpp"
#include "model/text.hpp"

namespace pricefeed {
namespace {

MatchKey gtin_key(std::string_view text) {
  const auto gtin = Gtin::parse(text);
  return gtin ? gtin->number() : 0;
}

MatchKey part_key(const Offer& offer) {
  std::string brand;
  std::string part;
  append_folded(brand, offer.brand);
  append_folded(part, offer.mpn);
  // What people type when there is no part number would match all else that has none.
  constexpr auto placeholders = std::to_array<std::string_view>(
      {"", "0", "n/a", "na", "none", "null", "nvt", "n.v.t.", "unknown", "doesnotapply"});
  if (brand.empty() || std::ranges::count(placeholders, part) > 0) {
    return 0;
  }
  return -static_cast<MatchKey>(hash_of(part, hash_of(brand)) >> 1) - 1;
}

}  // namespace

MatchKeys keys_of_offer(const Offer& offer) {
  return {gtin_key(offer.gtin), part_key(offer)};
}

std::vector<MatchKey> keys_of_product(const Offer& product) {
  std::vector<MatchKey> keys{part_key(product)};
  for (const std::string_view gtin : split(product.gtin, "|")) {
    keys.push_back(gtin_key(gtin));
  }
  std::erase(keys, 0);
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

}  // namespace pricefeed
