#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/time.hpp"
#include "os/output_file.hpp"

namespace pricefeed {

/// Offers or products that were pushed. What it does not mention stays as it is.
class Delta {
 public:
  /// The source under which a record has the id that it was added with.
  static constexpr std::string_view id_source = "(pushed id)";

  explicit Delta(const std::filesystem::path& folder) : lines_(File::nameless(folder)) {}

  /// `object` is valid JSON.
  void add(std::string_view id, std::string_view object);
  void remove(std::string id) { removals_.push_back(std::move(id)); }

  /// JSON Lines, so that a record's line is its number.
  const File& file() { return lines_.flushed(); }

  const std::vector<std::string>& removals() const { return removals_; }
  std::int64_t size() const { return records_ + std::ssize(removals_); }

  std::optional<Time> stamp;  ///< The sender's.

 private:
  BufferedFile lines_;
  std::int64_t records_ = 0;
  std::vector<std::string> removals_;
};

}  // namespace pricefeed
