#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/offer.hpp"
#include "model/override.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// The operator's word that some of a shop's offers need no product.
struct Ignore {
  enum class Scope : std::uint8_t { offer = 0, brand = 1, category = 2 };  ///< The numbers are stored.

  Scope scope = Scope::offer;
  std::string value;  ///< The offer's id, or the name as it was typed.
  Signature by{};
  Time time{};
};

constexpr std::string_view name_of(Ignore::Scope scope) {
  return std::to_array<std::string_view>({"offer", "brand", "category"}).at(static_cast<std::size_t>(scope));
}

/// The form in which a brand or a category is compared. Each level of a category ends in a slash.
std::string comparable(Ignore::Scope scope, std::string_view value);

class Ignores : Queries {
 public:
  using Queries::Queries;

  std::vector<Ignore> all(FeedKey feed);
  std::vector<Ignore> covering(FeedKey feed, const Offer& offer);

  /// The brand and the category are `comparable`. A category covers those under it.
  bool covers(FeedKey feed, std::string_view id, std::string_view brand, std::string_view category);
  bool covers(FeedKey feed, const Offer& offer);

  // These keep the review's queue in step.
  void put(FeedKey feed, const Ignore& ignore);
  bool remove(FeedKey feed, const Ignore& ignore);

 private:
  void update_queue(FeedKey feed, const Ignore& changed);
};

}  // namespace pricefeed
