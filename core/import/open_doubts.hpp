#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "import/opened_feed.hpp"
#include "model/report.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// The doubts about a feed that neither its settings nor an approval have settled.
struct OpenDoubts {
  std::vector<Reason> holding{};
  std::vector<Reason> standing{};  ///< The shop is online with these already, so they do not hold it.
  std::vector<std::string> newly_judged{};  ///< Unread fields that have enough values for the first time.
};

/// For a feed that has been read to its end, and has these sorted `source_fields`. Where records were passed
/// over and anything is in doubt, it reads them all again, so that the answer does not depend on what was
/// known.
OpenDoubts open_doubts(Store& store, const FeedState& state, OpenedFeed& feed,
                       const std::vector<std::string>& source_fields, bool any_passed_over, Time now,
                       const std::stop_token& stop);

/// Inside the commit of an accepted file: remembers which doubts it settled, and which it left standing.
void remember_doubts(Store& store, FeedKey key, const Report& report, const OpenDoubts& open);

}  // namespace pricefeed
