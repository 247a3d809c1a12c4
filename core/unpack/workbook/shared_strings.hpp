#pragma once

#include <optional>
#include <string>

#include "memory/large_array.hpp"
#include "os/output_file.hpp"

namespace pricefeed {

/// The texts that an xlsx file's cells refer to by number. Those past the first 32 MiB are on disk.
class SharedStrings {
 public:
  explicit SharedStrings(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void add(std::string_view text);

  /// Valid until the next call. Throws a Refusal when there is no such text.
  std::string_view at(std::int64_t number);

 private:
  std::filesystem::path folder_;
  LargeArray<std::size_t> bounds_{1, 0};
  std::string first_texts_;
  std::optional<BufferedFile> other_texts_;
  std::string block_;  ///< Of the other texts. Cells mostly use them in their order.
  std::size_t block_begin_ = 0;
};

}  // namespace pricefeed
