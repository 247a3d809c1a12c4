#pragma once

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/match.hpp"
#include "model/offer.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// A product that was made here, and is not from the catalogue's own feed.
struct MadeProduct {
  enum class Origin : std::uint8_t {
    grown = 0,      ///< From a GTIN.
    created = 1,    ///< By the operator.
    discarded = 2,  ///< By the operator, so it does not grow again.
    grouped = 3,    ///< From titles that agree.
  };

  std::string id;
  MatchKey key =
      0;  ///< The GTIN, or else the brand and part number, by which offers find it. It may have none.
  Origin origin = Origin::grown;
  bool is_live = true;

  bool operator==(const MadeProduct&) const = default;
};

/// The operator's values for a made product. An empty one follows the shops.
struct ProductEdit {
  static constexpr std::array fields{&Offer::title, &Offer::brand, &Offer::category, &Offer::image};
  static constexpr std::array<std::string_view, fields.size()> names{"title", "brand", "category", "image"};

  std::array<std::string, fields.size()> values{};

  bool operator==(const ProductEdit&) const = default;
};

/// Which of the catalogue's records were made here, and where the offers of those went that are gone.
class MadeProducts : Queries {
 public:
  using Queries::Queries;
  using VisitMove = std::function<void(std::string_view product, std::string_view moved_to)>;

  bool has_any();
  std::int64_t count_live();
  std::optional<MadeProduct> find(std::string_view id);
  std::optional<MadeProduct> with_key(MatchKey key);
  std::vector<MatchKey> all_keys();
  std::vector<std::string> grouped_ids();
  bool has_grouped();

  ProductEdit edit_of(std::string_view id);
  void put_edit(std::string_view id, const ProductEdit& edit);

  /// Notes that an offer has left a grouped product, for `heir`. Once one has left for none, there is no
  /// heir.
  void note_deserted(std::string_view id, std::string_view heir);
  /// Each with its heir.
  std::map<std::string, std::string> deserted();
  void forget_deserted(std::string_view id, std::string_view heir);

  /// All their ids if that feed is the catalogue's, and else none.
  std::vector<std::string> ids_in(FeedKey feed);

  /// Empty when it has not moved.
  std::string moved_to(std::string_view id);
  std::vector<MatchKey> keys_moved_to(std::string_view product);

  /// Visits the moves that were made or undone after that position. One that is undone leads nowhere.
  void for_each_move(Position after, const VisitMove& visit);

  void put(const MadeProduct& product, std::string_view moved_to);

  /// For a product that the catalogue's own feed has taken over.
  void forget(std::string_view id);

 private:
  void set_move(std::string_view id, std::string_view moved_to);
};

}  // namespace pricefeed
