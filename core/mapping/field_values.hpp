#pragma once

#include <array>
#include <deque>
#include <span>
#include <string>
#include <string_view>

#include "mapping/plan.hpp"
#include "model/record.hpp"

namespace pricefeed {

/// A record's text for each field, once the plan's rules have been applied.
class FieldValues {
 public:
  using Values = std::span<const std::string_view>;

  explicit FieldValues(const Plan& plan) : plan_(plan) {}

  void load(const Record& record);

  /// Several where a column or element repeats; none of them empty.
  Values all(Field field) const { return values_.at(index_of(field)); }
  std::string_view first(Field field) const { return all(field).empty() ? "" : all(field).front(); }

 private:
  Values apply(const BoundRule& bound, const Record& record);

  struct Composed {
    std::string text;
    std::string_view view;
  };

  const Plan& plan_;
  std::array<Values, field_names.size()> values_;
  std::deque<Composed> composed_;
};

}  // namespace pricefeed
