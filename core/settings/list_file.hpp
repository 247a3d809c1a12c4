#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace pricefeed {

/// A line of a table that the operator has made.
struct ListRow {
  /// The cell in a column, which is named by the first of its names.
  const std::string& operator[](std::string_view column) const { return cells.find(column)->second; }

  std::int64_t line = 0;
  std::map<std::string, std::string, std::less<>> cells{};
};

/// The names that a column may have.
using ListColumn = std::vector<std::string>;

/// Reads it as a feed would be. Throws a RequestError.
std::vector<ListRow> read_list(const std::filesystem::path& file, const std::vector<ListColumn>& required,
                               const std::vector<ListColumn>& optional);

}  // namespace pricefeed
