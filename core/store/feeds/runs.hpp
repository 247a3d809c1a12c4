#pragma once

#include <optional>
#include <vector>

#include "model/report.hpp"
#include "store/feeds/feeds.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// The reports of past imports.
class Runs : Queries {
 public:
  using Queries::Queries;

  /// Stores the report of an import as the feed's last run, and counts it among the failures or successes in
  /// a row.
  RunId add_import(FeedKey feed, const Report& report);

  /// Notes that the run was the daemon's, so that its schedule outlasts a restart.
  void note_poll(FeedKey feed, const Report& report, std::optional<Time> read_whole_at);

  /// Stores a run that did not look at the feed, and so is not its last.
  RunId add(FeedKey feed, const Report& report);
  std::optional<Report> find(FeedKey feed, RunId run);

  /// Reads into `file` the size and the ending that the feed's accepted file had after that run.
  void read_file_size(RunId run, AcceptedFile& file);

  /// The last `most` runs, and the last `most` that published, which one can roll back to. The newest first.
  std::vector<Report> recent(FeedKey feed, std::int64_t most);
  /// The runs that `recent` leaves out, the newest first.
  std::vector<Report> earlier(FeedKey feed, std::int64_t recent, std::int64_t offset, std::int64_t most);

  struct Size {
    Time time;
    std::int64_t offers = 0;
    std::int64_t matched = 0;
  };

  /// The shop's size after each of the last runs that published, and after the last accepted one. Oldest
  /// first.
  std::vector<Size> trend(FeedKey feed, std::int64_t most);
};

}  // namespace pricefeed
