#pragma once

#include "mapping/field_values.hpp"
#include "mapping/mapped.hpp"
#include "mapping/pricing.hpp"

namespace pricefeed {

/// Turns records into offers, or into the catalogue's products.
class Mapper {
 public:
  Mapper(const MappingOptions& options, const Plan& plan, Pricing::FindDecimalMark find_decimal_mark);

  /// The result is used again by the next call, so that its texts keep their memory.
  Mapped& map(const Record& record);

 private:
  void read_names();
  void read_gtins();
  void read_stock();
  void read_link(Field field, std::string& link);

  const MappingOptions& options_;
  FieldValues fields_;
  Mapped mapped_;
  Pricing pricing_;
};

}  // namespace pricefeed
