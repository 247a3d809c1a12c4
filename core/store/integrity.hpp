#pragma once

#include <cstdint>
#include <stop_token>

#include "store/keys.hpp"

namespace pricefeed {

/// SQLite's own checks of the file. Each throws a DatabaseFault for the first damage that it finds.
class Integrity {
 public:
  explicit Integrity(Database& database) : database_(database) {}

  /// Reads every page, and compares every index with its table. Throws Interrupted.
  void check_all(const std::stop_token& stop);

  /// Reads every page, if the database is small enough for that to take a moment.
  void check_if_small();

 private:
  void check(const char* pragma);

  Database& database_;
};

}  // namespace pricefeed
