#pragma once

#include <map>
#include <set>
#include <stop_token>

#include "rules/match/grouping.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// The offers from which products are grouped, read into a pool: those without a product, and those on made
/// products. A shop's offers that say the very same are one row.
class ShopTitles {
 public:
  using Row = TitlePool::Row;

  struct Member {
    RecordNumber record;
    VersionId texts;     ///< The row of `versions` with its texts.
    std::uint32_t page;  ///< A position in `products`, or `Seat::no_page`.
  };

  /// Call it within a transaction. No row counts as changed.
  ShopTitles(Store& store, const Settings& settings, const std::stop_token& stop = {});

  /// A row's offers.
  std::span<const Member> members(Row row) const {
    return {members_.begin() + starts_[row], members_.begin() + starts_[row + 1]};
  }

  bool forbids(Row row, std::string_view product) const;
  bool may_meet(Row one, Row other) const;

  TitlePool pool;
  std::vector<PresentPage> seats;
  std::vector<Hash> hashes;  ///< Of each row's words and GTIN.
  std::vector<std::string> products;

 private:
  class Gatherer;

  std::vector<Member> members_;
  std::vector<std::uint32_t> starts_;
  std::multimap<Row, std::string> forbidden_;
};

}  // namespace pricefeed
