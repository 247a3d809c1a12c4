#pragma once

#include <functional>

#include "operate/actions/match_decisions.hpp"
#include "operate/review/review.hpp"
#include "settings/list_file.hpp"

namespace pricefeed {

// Many decisions at once.

/// Writes the decisions as CSV, a line at a time. An empty `shop` stands for all shops, and the pins for
/// GTINs.
void export_decisions(Store& store, const std::string& shop,
                      const std::function<void(std::string_view)>& write);

struct LoadResult {
  std::int64_t decisions = 0;
  std::int64_t lapsed = 0;
  std::vector<std::string> refused{};  ///< A message for each that was not taken.
};

/// A file such as `export_decisions` writes.
std::vector<ListRow> read_decisions(const std::filesystem::path& file);

/// `by` and `now` count where a line names no one and no time.
LoadResult load_decisions(Store& store, const Settings& settings, const std::vector<ListRow>& rows,
                          const Signature& by, Time now);

/// Pins each offer to its suggested product. `found_at` is when the suggestions were made: no later decision
/// is replaced.
LoadResult accept_suggestions(Store& store, const Settings& settings, std::vector<SureSuggestion> suggestions,
                              const Signature& by, Time found_at);

}  // namespace pricefeed
