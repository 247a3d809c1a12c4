#pragma once

#include <functional>
#include <optional>
#include <unordered_set>

#include "mapping/field_values.hpp"
#include "mapping/mapped.hpp"
#include "mapping/pricing.hpp"

namespace pricefeed {

/// Turns records into offers, or into the catalogue's products.
class Mapper {
 public:
  /// What only another pass over the whole feed can tell. Each is asked at most once, and only when it
  /// matters.
  struct WholeFeed {
    std::function<char()> decimal_mark;  ///< The one on which its prices agree, or 0.

    /// The hashes of the ids that have a row in the plan's preferred currency. Unset, no row gives way.
    std::function<std::unordered_set<Hash>()> ids_in_preferred_currency{};
  };

  Mapper(const MappingOptions& options, const Plan& plan, const Tables& tables, WholeFeed whole_feed);

  /// The result is used again by the next call, so that its texts keep their memory. Throws a Refusal for a
  /// price that can be read in two ways.
  Mapped& map(const Record& record);

  /// Of the record that was mapped last.
  const FieldValues& fields() const { return fields_; }

 private:
  char decimal_mark();
  bool has_row_in_preferred_currency();
  void read_names();
  void read_gtins();
  void read_stock();
  void read_link(Field field, std::string& link);
  void read_extras();

  const MappingOptions& options_;
  const Plan& plan_;
  WholeFeed whole_feed_;
  std::optional<std::unordered_set<Hash>> preferred_ids_;
  std::optional<char> agreed_mark_;
  FieldValues fields_;
  Mapped mapped_;
  Pricing pricing_;
};

}  // namespace pricefeed
