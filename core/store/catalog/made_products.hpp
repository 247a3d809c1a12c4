#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/match.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// A product that was made here, and is not from the catalogue's own feed.
struct MadeProduct {
  enum class Origin : std::uint8_t {
    grown = 0,
    created = 1,    ///< By the operator.
    discarded = 2,  ///< By the operator, so it does not grow again.
  };

  std::string id;
  MatchKey key =
      0;  ///< The GTIN, or else the brand and part number, by which offers find it. It may have none.
  Origin origin = Origin::grown;
  bool is_live = true;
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
