#pragma once

#include <optional>
#include <vector>

#include "model/report.hpp"
#include "store/keys.hpp"

namespace pricefeed {

/// The reports of past imports.
class Runs {
 public:
  explicit Runs(Database& database) : database_(database) {}

  RunId add(FeedKey feed, const Report& report);
  std::optional<Report> find(FeedKey feed, RunId run);

  /// The newest first.
  std::vector<Report> recent(FeedKey feed, std::int64_t most);

 private:
  Database& database_;
};

}  // namespace pricefeed
