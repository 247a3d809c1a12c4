#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/override.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// The log of what operators did, and the blocks and waivers that follow from it. It is never pruned.
class Overrides : Queries {
 public:
  using Queries::Queries;

  /// Returns the entry's number.
  std::int64_t add(FeedKey feed, const Override& entry);

  /// The newest first: all of the feed's, or those that concern the whole shop or that offer.
  std::vector<Override> recent(FeedKey feed, std::optional<std::string_view> offer, std::int64_t most,
                               std::int64_t offset = 0);

  /// The waivers in force, each with one code as its detail. A later waiver of a code replaces the earlier.
  std::vector<Override> waivers(FeedKey feed, Time now);

  /// A block is by id, so it outlasts the offer's removal and return. False when it was so already.
  bool set_blocked(FeedKey feed, std::string_view offer, bool blocked);
  bool is_blocked(FeedKey feed, std::string_view offer);

  std::vector<std::string> blocked_ids(FeedKey feed);  ///< Sorted.

  /// The number of the site's newest entry.
  std::int64_t last_number();

  /// The later entries about the offer, or with an empty id about the whole shop. The newest comes first.
  std::vector<Override> after(std::int64_t number, FeedKey feed, std::string_view offer);
};

}  // namespace pricefeed
