#pragma once

#include <functional>
#include <optional>

#include "mapping/field_values.hpp"
#include "mapping/mapped.hpp"
#include "mapping/pricing.hpp"

namespace pricefeed {

/// Turns records into offers, or into the catalogue's products.
class Mapper {
 public:
  /// `find_decimal_mark` is asked at most once, when a number is ambiguous and no setting decides it. 0 is no
  /// answer.
  Mapper(const MappingOptions& options, const Plan& plan, const Tables& tables,
         std::function<char()> find_decimal_mark);

  /// The result is used again by the next call, so that its texts keep their memory. Throws a Refusal for a
  /// price that can be read in two ways.
  Mapped& map(const Record& record);

  /// Of the record that was mapped last.
  const FieldValues& fields() const { return fields_; }

 private:
  char decimal_mark();
  void read_names();
  void read_gtins();
  void read_stock();
  void read_link(Field field, std::string& link);
  void read_extras();

  const MappingOptions& options_;
  const Plan& plan_;
  std::function<char()> find_decimal_mark_;
  std::optional<char> agreed_mark_;
  FieldValues fields_;
  Mapped mapped_;
  Pricing pricing_;
};

}  // namespace pricefeed
