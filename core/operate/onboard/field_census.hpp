#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "feed/doubt/price_signs.hpp"
#include "feed/mapping/plan.hpp"
#include "feed/read/reader.hpp"

namespace pricefeed {

/// What the first records show of one of a feed's fields.
struct SourceField {
  std::string name;
  std::int64_t filled = 0;  ///< Of the records counted.
  bool is_unique = true;
  std::string sample{};
  std::vector<std::string> mapped_to{};

  // In how many records its first value is of each kind.
  std::int64_t amounts = 0;
  std::int64_t with_cents = 0;
  std::int64_t gtins = 0;
  std::int64_t links = 0;
  std::int64_t phrases = 0;  ///< Short text with letters.
  std::int64_t counts = 0;
  std::int64_t availabilities = 0;
  std::int64_t different = 0;  ///< How many different values it has.
  PriceSample prices{};
};

/// Counts how the first records fill each field, and learns what it is mapped to by watching the plan at
/// work. `plan` is null when the feed has none. When the reader throws, `fields` and `records` have what came
/// before.
void count_fields(Reader& reader, const Layout& layout, const Plan* plan, std::int64_t most_records,
                  std::vector<SourceField>& fields, std::int64_t& records);

}  // namespace pricefeed
