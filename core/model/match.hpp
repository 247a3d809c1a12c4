#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace pricefeed {

/// What an offer and a product are matched on: a GTIN's number, or the negative hash of a brand with a part
/// number. Zero is no key.
using MatchKey = std::int64_t;

struct MatchKeys {
  MatchKey gtin = 0;
  MatchKey part = 0;

  bool operator==(const MatchKeys&) const = default;
};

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
};

/// The value of the view's `matched_by`; empty for a kind that is no match.
constexpr std::string_view name_of(MatchKind kind) {
  switch (kind) {
    case MatchKind::pin: return "pin";
    case MatchKind::gtin:
    case MatchKind::gtin_and_mpn: return "gtin";
    case MatchKind::mpn: return "mpn";
    case MatchKind::title: return "title";
    default: return "";
  }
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

  bool operator==(const Article&) const = default;
};

}  // namespace pricefeed
