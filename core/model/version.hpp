#pragma once

#include <array>
#include <cstdint>

#include "model/offer.hpp"
#include "model/report.hpp"
#include "model/terms.hpp"

namespace pricefeed {

using VersionId = std::int64_t;  ///< Zero is no version.
using Position = std::int64_t;   ///< A commit's place in the change stream.

/// Why some of a version's prices are withheld.
struct Hold {
  Prices absurd = Prices::none;       ///< They are too far from the offer's own last price,
  Money last_published{};             ///< which is this.
  Prices implausible = Prices::none;  ///< They are too far from the other shops' prices.
  Money price{};                      ///< The implausible one that is shown to people.
  Time since{};

  Prices prices() const { return absurd | implausible; }
  bool operator==(const Hold&) const = default;
};

/// A version shares these texts and its content with the version before it, unless one of them differs.
inline constexpr std::array shared_texts{&Offer::gtin,          &Offer::mpn,         &Offer::brand,
                                         &Offer::title,         &Offer::url,         &Offer::image,
                                         &Offer::category,      &Offer::description, &Offer::extra,
                                         &Offer::variant_group, &Offer::variant};

/// A record as it was from one import until the next that changed it.
struct Version {
  VersionId id = 0;
  VersionId previous = 0;
  std::int64_t number = 1;
  bool deleted = false;
  Offer offer{};           ///< Only its id, if it is deleted.
  Hold hold{};             ///< As it is now, or as it was when the version was replaced.
  VersionId texts_in = 0;  ///< The earlier version whose row has its texts, if its own has not.

  VersionId row_with_texts() const { return texts_in != 0 ? texts_in : id; }
};

/// The commit that made some versions current.
struct Commit {
  RunId run = 0;  ///< A feed of free-form records has no runs.
  Time time;
  Time stamp;             ///< The time that the sender gave, or else that of the commit.
  Position position = 0;  ///< The store fills this in.
};

}  // namespace pricefeed
