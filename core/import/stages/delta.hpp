#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/output_file.hpp"
#include "feed/mapping/plan.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

/// Offers or products that were pushed. What it does not mention stays as it is.
class Delta {
 public:
  explicit Delta(const std::filesystem::path& folder) : lines_(File::nameless(folder)) {}

  /// `object` is valid JSON.
  void add(std::string_view id, std::string_view object);
  void remove(std::string id) { removals_.push_back(std::move(id)); }

  /// JSON Lines, so that a record's line is its number.
  const File& file() { return lines_.flushed(); }

  const std::vector<std::string>& removals() const { return removals_; }
  std::int64_t size() const { return records_ + std::ssize(removals_); }

  /// The shop's settings without those that describe a file. No dialect is guessed from so few records.
  static ShopSettings settings_for(ShopSettings shop);

  /// Refuses a mapping under which a record would depend on those that come with it.
  static void check(const Plan& plan);

  /// A record that has an empty price withdraws its offer, but one that lacks the field is no whole offer.
  /// This tells which of the two the parser has just given.
  static bool lacks_price_field(Parser& parser, const Plan& plan);

  /// Drops the record with that number, which lacks its price field, and all after it.
  void end_at(std::int64_t record, const Plan& plan);

  std::optional<Time> stamp;  ///< The time that the sender gave.
  std::string fault;          ///< What is wrong with the record at which it ends early.
  bool is_of_single_calls =
      false;  ///< Its records were sent one by one, so no ratio says anything about them.
  bool needed_other_rows = false;  ///< A record was read by what the others show.

 private:
  BufferedFile lines_;
  std::int64_t records_ = 0;
  std::vector<std::string> removals_;
};

}  // namespace pricefeed
