#pragma once

#include <filesystem>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "model/report.hpp"

namespace pricefeed {

/// Trouble with the database file itself, which neither more room nor another try mends.
class DatabaseFault : public std::runtime_error {
 public:
  /// `detail` is what SQLite or a check has found.
  static DatabaseFault damaged(std::string_view detail);
  static DatabaseFault replaced();

  Reason reason() const { return make_reason(code, what()); }

  Code code;

 private:
  DatabaseFault(Code fault_code, const std::string& message)
      : std::runtime_error(message), code(fault_code) {}
};

// Findings are the damage that was last seen. They are in a file beside the database, which may not take
// them.

std::vector<Reason> read_findings(const std::filesystem::path& state_dir);

/// Replaces the earlier ones. It logs a failure and does not throw, since the disk may be what is failing.
void write_findings(const std::filesystem::path& state_dir, const std::vector<Reason>& findings);

/// Keeps the fault as the finding, unless damage is known already.
void note_damage(const std::filesystem::path& state_dir, const DatabaseFault& fault);

/// Any other failure that SQLite reports.
class SqliteError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace pricefeed
