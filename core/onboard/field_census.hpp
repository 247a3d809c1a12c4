#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "doubt/price_signs.hpp"
#include "mapping/plan.hpp"
#include "read/reader.hpp"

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

/// Counts how records fill each field, and learns what it is mapped to by watching the plan at work.
class FieldCensus {
 public:
  /// `plan` is null when the feed has none.
  FieldCensus(std::vector<SourceField>& fields, const Plan* plan) : fields_(fields), plan_(plan) {}

  void add(Reader& reader, const Record& record);

 private:
  struct Tally {
    std::size_t position;
    std::int64_t last_record = 0;
    std::unordered_set<Hash> values{};
  };

  void count(Tally& tally, std::string_view value, const Record& record);
  void note_mapping(SourceField& field, std::string_view value, const Record& record) const;

  std::vector<SourceField>& fields_;
  const Plan* plan_;
  std::int64_t records_ = 0;
  std::map<std::string, Tally, std::less<>> tallies_;
};

}  // namespace pricefeed
