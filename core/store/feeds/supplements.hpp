#pragma once

#include <string>
#include <vector>

#include "base/net/fetch_options.hpp"
#include "model/report.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// What is known of one of a shop's supplements.
struct SupplementState {
  std::string name;
  Hash settings = 0;  ///< The fingerprint under which its last good file was read.

  // Its last good file. The checksum is empty while there is none.
  std::string checksum{};
  std::string charset{};
  Validators validators{};
  std::string date{};
  std::int64_t records = 0;
  bool ended_mid_line = false;
  Hash digest = 0;

  Time changed_at{};            ///< When its values last changed.
  std::string main_checksum{};  ///< Of the main file that those values were first published with.
  bool is_applied = true;       ///< The published offers follow this state.
  bool is_stale = false;

  std::int64_t failures = 0;  ///< Failed downloads in a row.
  Reason trouble{Code::supplement_broken,
                 ""};  ///< Why its newest file was not taken. It has no text when that was taken.

  /// A stale supplement still has the last word on the main file that it knew, since its values are newer
  /// than that.
  bool counts_for(std::string_view main_file) const {
    return !checksum.empty() && (!is_stale || main_checksum == main_file);
  }
};

class Supplements : Queries {
 public:
  using Queries::Queries;

  std::vector<SupplementState> of(FeedKey feed);

  /// Replaces all of the feed's.
  void save(FeedKey feed, const std::vector<SupplementState>& states);

  /// Notes that the offers have been published from that main file and the stored supplements.
  void note_applied(FeedKey feed, std::string_view main_checksum);
};

}  // namespace pricefeed
