#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "import/stages/diff.hpp"
#include "import/stages/import.hpp"
#include "store/records/version_stager.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {

/// Changes to a feed of free-form JSON, which has no mapping, matches or guards. They are staged like an
/// import's, and become current in one durable commit or not at all.
class FreeRecords {
 public:
  /// Creates the feed if it is new, and holds its lock. It takes at most `most` changes.
  FreeRecords(Store& store, const std::string& feed, std::int64_t most, const ImportOptions& options);

  /// `payload` is JSON, written the same way for the same value. Of several for one id the last counts.
  void put(std::string_view id, std::string payload) { write(id, std::move(payload)); }
  void remove(std::string_view id) { write(id, ""); }

  Counts commit(std::optional<Time> stamp);

 private:
  void write(std::string_view id, std::string payload);

  Store& store_;
  const ImportOptions& options_;
  FeedLock lock_;
  FeedState state_;
  Placements records_{state_.key};
  HeadTable heads_;
  LargeArray<std::int64_t> numbers_;  ///< Of each slot's newest version, which may not be written yet.
  VersionStager stager_;
};

}  // namespace pricefeed
