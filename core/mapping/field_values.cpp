#include "mapping/field_values.hpp"

namespace pricefeed {

void FieldValues::load(const Record& record) {
  values_.fill({});
  composed_.clear();
  for (const BoundRule& bound : plan_.rules) {
    if (Values& values = values_.at(index_of(bound.rule->field)); values.empty()) {
      values = apply(bound, record);
    }
  }
}

FieldValues::Values FieldValues::apply(const BoundRule& bound, const Record& record) {
  std::string joined;
  for (const std::size_t source : bound.sources) {
    const auto& values = record.values[source];
    if (!bound.rule->join && !values.empty()) {
      return values;
    }
    for (const std::string_view value : values) {
      joined.append(joined.empty() ? "" : *bound.rule->join).append(value);
    }
  }
  if (joined.empty()) {
    return {};
  }
  Composed& composed = composed_.emplace_back(Composed{std::move(joined), ""});
  composed.view = composed.text;
  return {&composed.view, 1};
}

}  // namespace pricefeed
