#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// What all shops' offers together say about one of them: that it is a misfit, that it is on a grouped
/// product, or with `no_key` that it is neither.
struct MatchVerdict {
  RecordNumber record = 0;
  VersionId texts = 0;  ///< The row with the texts that were judged.
  MatchKind kind = MatchKind::no_key;
  std::string product{};
};

/// Places the offers under their verdicts, shop by shop. It passes over an offer that has other texts by now,
/// which the change stream brings up again.
void apply_verdicts(Store& store, std::vector<MatchVerdict> verdicts, const Clock& clock,
                    const std::stop_token& stop);

}  // namespace pricefeed
