#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "model/size.hpp"

namespace pricefeed {

/// What an offer and a product are matched on: a GTIN's number, or the negative hash of a brand with a part
/// number. Zero is no key.
using MatchKey = std::int64_t;

struct MatchKeys {
  MatchKey gtin = 0;
  MatchKey part = 0;

  bool operator==(const MatchKeys&) const = default;
};

/// Who says that a key names a product. Each has its own range of keys, so one index holds them all.
enum class KeyOwner : std::uint8_t {
  catalog = 0,
  made = 1,  ///< A product that was made here. Its keys count only where the catalogue's say nothing.
  pin = 2,   ///< The operator, for every offer with a GTIN.
};

inline constexpr int gtin_bits = 56;

/// An offer's key as that owner stores it.
constexpr MatchKey key_for(KeyOwner owner, MatchKey key) {
  return key > 0                              ? key + (static_cast<MatchKey>(owner) << gtin_bits)
         : key < 0 && owner == KeyOwner::made ? key ^ 1
                                              : key;
}

/// The stored keys that have a say in an offer's match.
constexpr std::array<MatchKey, 5> deciding_keys(MatchKeys keys) {
  return {keys.gtin, keys.part, key_for(KeyOwner::pin, keys.gtin), key_for(KeyOwner::made, keys.gtin),
          key_for(KeyOwner::made, keys.part)};
}

/// The other way round: the keys of the offers in whose match a stored key may have a say. The second may be
/// 0.
constexpr std::array<MatchKey, 2> keys_decided_by(MatchKey stored) {
  return stored > 0 ? std::array<MatchKey, 2>{stored % (MatchKey{1} << gtin_bits), 0}
                    : std::array{stored, key_for(KeyOwner::made, stored)};
}

/// How an offer found its product, or why it found none. The numbers are stored.
enum class MatchKind : std::uint8_t {
  no_key = 0,
  gtin = 1,
  mpn = 2,
  not_in_catalog = 3,
  ambiguous_gtin = 4,
  ambiguous_mpn = 5,
  keys_disagree = 6,
  pin = 7,
  title = 8,
  forbidden = 9,
  gtin_and_mpn = 10,  ///< By its GTIN, and the product has its part number too.
  gtin_pin = 11,      ///< By a pin for every offer with its GTIN.
  bulk_pin = 12,  ///< By a suggestion that was accepted together with others, so no person has looked at it.
  grouped = 13,   ///< A product was made for it and for the offers whose titles agree with its own.

  // A misfit is an offer that its codes would put on a page where it does not belong.
  other_size = 14,
  other_article = 15,   ///< Its title is unlike those of the shops that the product has grown from.
  grouped_misfit = 16,  ///< One of those two, with a page of its own.
};

/// The value of the view's `matched_by`; empty for a kind that is no match.
constexpr std::string_view name_of(MatchKind kind) {
  switch (kind) {
    case MatchKind::pin:
    case MatchKind::gtin_pin:
    case MatchKind::bulk_pin: return "pin";
    case MatchKind::gtin:
    case MatchKind::gtin_and_mpn: return "gtin";
    case MatchKind::mpn: return "mpn";
    case MatchKind::grouped:
    case MatchKind::grouped_misfit:
    case MatchKind::title: return "title";
    default: return "";
  }
}

/// Whether the offer has its product by a pin of its own.
constexpr bool is_own_pin(MatchKind kind) {
  return kind == MatchKind::pin || kind == MatchKind::bulk_pin;
}

constexpr bool is_grouped(MatchKind kind) {
  return kind == MatchKind::grouped || kind == MatchKind::grouped_misfit;
}

constexpr bool is_misfit(MatchKind kind) {
  return kind >= MatchKind::other_size;
}

struct Match {
  MatchKind kind = MatchKind::no_key;
  std::string_view product;  ///< Empty when there is no match.

  bool found() const { return !product.empty(); }
  bool operator==(const Match&) const = default;
};

/// What an offer or a product says it is.
struct Article {
  std::string brand;
  std::string title;
  std::string mpn;
  MatchKeys keys{};
  Size content{};

  bool operator==(const Article&) const = default;
};

}  // namespace pricefeed
