#pragma once

#include <cstdint>
#include <optional>

#include "model/offer.hpp"
#include "model/report.hpp"

namespace pricefeed {

using VersionId = std::int64_t;  ///< Zero is no version.
using Position = std::int64_t;   ///< A commit's place in the change stream.

/// A record as it was from one import until the next that changed it.
struct Version {
  VersionId id = 0;
  VersionId previous = 0;
  std::int64_t number = 1;
  bool deleted = false;
  std::optional<PriceHold> hold{};
  Offer offer{};  ///< Only its id, if it is deleted.

  bool is_withheld_at(Time time) const { return hold && (!hold->is_for_sale || is_on_sale(offer, time)); }
};

/// The commit that made some versions current.
struct Commit {
  RunId run = 0;  ///< A feed of free-form records has no runs.
  Time time;
  Time stamp;             ///< The time that the sender gave, or else that of the commit.
  Position position = 0;  ///< The store fills this in.
};

}  // namespace pricefeed
