#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/match.hpp"
#include "model/offer.hpp"
#include "rules/match/title.hpp"

namespace pricefeed {

// Whether the offers that share a GTIN are one article, and what it is called.

/// False for the numbers that GS1 leaves to use inside one company or region, for coupons, and for fillers
/// such as 1234567890128.
bool is_public_gtin(MatchKey gtin);

/// What one shop says about an article.
struct ShopDescription {
  ShopDescription(std::int64_t its_shop, const Article& article, std::string its_category = "");

  std::int64_t shop;
  std::string title;
  std::string brand;
  std::string category;
  Size size;
  Title words;  ///< Of the title.
};

/// What most shops say about one GTIN.
class Consensus {
 public:
  /// It compares each testimony with each, so they are some dozens at most. It refers to them.
  explicit Consensus(std::span<const ShopDescription> testimonies);

  /// Those that agree with each other, and with the most shops.
  const std::vector<const ShopDescription*>& party() const { return party_; }
  std::int64_t count_agreeing_shops() const;

  /// Whether most shops have the GTIN on several unrelated articles.
  bool is_placeholder() const { return is_placeholder_; }

  /// Two testimonies that disagree; none if all agree.
  const std::vector<const ShopDescription*>& dispute() const { return dispute_; }

  /// Why an offer does not belong with the party, if it does not.
  std::optional<MatchKind> objection_to(const ShopDescription& offer) const;

 private:
  void find_reuse(std::span<const ShopDescription> testimonies);

  Size size_;
  Title brand_;
  std::vector<const ShopDescription*> party_;
  std::vector<const ShopDescription*> dispute_;
  bool is_placeholder_ = false;
};

/// The size that the most shops state, if it contradicts `size` and more shops state it than `size`.
std::optional<Size> size_that_outvotes(const Size& size, std::span<const ShopDescription> testimonies);

/// The title, brand and category of a product, from the offers that are on it.
Offer name_product(std::span<const ShopDescription* const> offers);

}  // namespace pricefeed
