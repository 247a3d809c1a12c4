#pragma once

#include <string>
#include <vector>

#include "import/stages/job.hpp"
#include "import/stages/mapping_pipeline.hpp"
#include "model/report.hpp"

namespace pricefeed {

/// The doubts about a feed that neither its settings nor an approval have settled.
struct OpenDoubts {
  std::vector<Reason> holding{};
  std::vector<Reason> standing{};  ///< The shop is online with these already, so they do not hold it.
  std::vector<std::string>
      newly_judged{};  ///< Unread fields that have enough values for the first time, and switches' values.
  std::vector<std::string> notes{};  ///< On unread fields that could be of use.
};

/// All the feed's source fields, sorted. A record that was passed over can have only names that are `known`,
/// so those that the pass has not met are looked for.
std::vector<std::string> source_fields_of(const OpenedFeed& feed, const FeedPass& pass,
                                          const std::vector<std::string>& known);

/// Where records were passed over and anything is in doubt, it reads them all again, so that the answer does
/// not depend on which were known.
OpenDoubts open_doubts(const ImportJob& job, const OpenedFeed& feed, const FeedPass& pass,
                       const std::vector<std::string>& source_fields);

/// Inside the commit of an accepted file: remembers which doubts it settled, and which it left standing.
void remember_doubts(Store& store, FeedKey key, const Report& report, const OpenDoubts& open);

}  // namespace pricefeed
