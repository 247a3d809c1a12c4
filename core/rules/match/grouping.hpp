#pragma once

#include <span>
#include <stop_token>
#include <vector>

#include "rules/match/title_pool.hpp"

namespace pricefeed {

/// How a row of the pool stands before it is grouped.
struct PresentPage {
  static constexpr std::uint32_t no_page = UINT32_MAX;
  static constexpr float stays_alone = 2;  ///< A confidence that nothing reaches.

  std::uint32_t page = no_page;  ///< A number for the product that it is on.
  bool is_fixed = false;         ///< A code or a pin has put it there, so it stays and others may join it.
  bool is_changed = true;
  float least_confidence = 0;  ///< With which it joins others.
};

using Group = std::vector<TitlePool::Row>;

/// Groups the changed rows anew, with the rows that are like them and all that share a page with either.
/// Each of those rows is in one group, perhaps alone. A group has one title of each shop, and no hard limit
/// within it. `may_meet` is asked whether two rows are allowed on one page.
std::vector<Group> group_titles(const TitlePool& pool, std::span<const PresentPage> seats,
                                const std::function<bool(TitlePool::Row, TitlePool::Row)>& may_meet,
                                const std::stop_token& stop = {});

}  // namespace pricefeed
