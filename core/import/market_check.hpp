#pragma once

#include <set>
#include <vector>

#include "import/job.hpp"
#include "import/offer_matches.hpp"
#include "store/market_holds.hpp"

namespace pricefeed {

/// What the other shops' prices say about an import's new, repriced and newly matched offers.
class MarketCheck {
 public:
  /// Fills in what the diff's evidence counts of the market.
  MarketCheck(const ImportJob& job, const FeedState& feed, Diff& diff, const OfferMatches& matches);

  /// The holds that the offers of this import have afterwards, by id.
  std::vector<OpenHold> holds() const;

  /// Stores the holds, and lifts those of other shops that the new prices are near. It is called inside the
  /// commit, once the heads are written.
  void write(Store& store, RunId run, Time now) const;

 private:
  struct Check;

  std::vector<OpenHold> standing_;  ///< Their versions stay.
  std::vector<OpenHold> opened_;
  std::vector<OpenHold> released_;  ///< By the approval.
  std::vector<VersionId> replaced_;
  std::vector<std::string> products_to_review_;
  std::set<FeedKey>
      feeds_to_judge_again_;  ///< The new prices may bear out one that their own last price withholds.
};

/// Makes the report's `price_implausible` warning that of these holds.
void warn_of_holds(Report& report, const std::vector<OpenHold>& holds);

}  // namespace pricefeed
