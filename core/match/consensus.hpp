#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/match.hpp"

namespace pricefeed {

// Whether the offers that share a GTIN are one article, and what it is called.

/// False for the numbers that GS1 leaves to use inside one company or region, for coupons, and for fillers
/// such as 1234567890128.
bool is_public_gtin(MatchKey gtin);

/// What one shop says about a GTIN.
struct Testimony {
  std::int64_t shop = 0;
  std::string title;
  std::string brand;
  std::string category;
};

struct Consensus {
  enum class Kind : std::uint8_t {
    agreed,
    open,         ///< Too few shops agree so far.
    placeholder,  ///< Unrelated articles share the GTIN.
  };
  Kind kind = Kind::open;
  std::string title{};  ///< These three are set if it is agreed.
  std::string brand{};
  std::string category{};
  /// If it is not agreed: two testimonies that disagree, where there are any.
  std::vector<Testimony> dispute{};
};

/// It compares each with each, so they are some dozens at most. Of equally good titles it takes
/// `present_title`, so that a product's name does not swing.
Consensus consensus_of(std::span<const Testimony> testimonies, std::string_view present_title);

}  // namespace pricefeed
