#pragma once

#include <optional>
#include <vector>

#include "model/report.hpp"
#include "store/feeds.hpp"

namespace pricefeed {

/// The reports of past imports.
class Runs {
 public:
  explicit Runs(Database& database) : database_(database) {}

  RunId add(FeedKey feed, const Report& report);
  std::optional<Report> find(FeedKey feed, RunId run);

  /// Remembers the size and the ending of an accepted run's file, and reads them back into `file`.
  void set_file(RunId run, const AcceptedFile& file);
  void read_file_size(RunId run, AcceptedFile& file);

  /// So many of the last runs, and of the last that published, which are those to roll back to. The newest
  /// first.
  std::vector<Report> recent(FeedKey feed, std::int64_t most);

  struct Size {
    Time time;
    std::int64_t offers = 0;
    std::int64_t matched = 0;
  };

  /// After each of the last runs that published, and after the last accepted one. The oldest first.
  std::vector<Size> trend(FeedKey feed, std::int64_t most);

 private:
  Database& database_;
};

}  // namespace pricefeed
