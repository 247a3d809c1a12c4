#include <algorithm>

#include "mapping/field_values.hpp"
#include "mapping/vocabulary.hpp"

// The part of FieldValues that tests conditions.
namespace pricefeed {

using Test = Condition::Test;

bool FieldValues::holds(const Condition& condition) {
  const auto part_holds = [&](const Condition& part) { return holds(part); };
  if (condition.test == Test::all) {
    return std::ranges::all_of(condition.parts, part_holds);
  }
  if (condition.test == Test::any) {
    return std::ranges::any_of(condition.parts, part_holds);
  }
  const Values values = condition.field.empty() ? source_values(plan_.source(condition.source))
                                                : all(plan_.field(condition.field));
  const bool found =
      values.empty()
          ? passes(condition, "")
          : std::ranges::any_of(values, [&](std::string_view value) { return passes(condition, value); });
  return found != (condition.test == Test::not_equals || condition.test == Test::not_contains);
}

/// For a negative test, whether its positive form passes.
bool FieldValues::passes(const Condition& condition, std::string_view value) {
  if (condition.test == Test::regex) {
    return condition.pattern->is_found_in(value);
  }
  if (const auto number = condition.numbers.empty() ? std::nullopt : number_in(value)) {
    const auto compares = [&](Money operand) {
      return condition.test == Test::less      ? number < operand
             : condition.test == Test::greater ? number > operand
                                               : number == operand;
    };
    if (std::ranges::any_of(condition.numbers, compares)) {
      return true;
    }
  }
  const auto text_passes = [&](std::string_view candidate) {
    const std::string text = case_folded(candidate);
    return std::ranges::any_of(condition.texts, [&](const std::string& operand) {
      switch (condition.test) {
        case Test::begins_with: return text.starts_with(operand);
        case Test::contains:
        case Test::not_contains: return text.find(operand) != std::string::npos;
        default: return text == operand;
      }
    });
  };
  // So that `equals = "out_of_stock"` holds in whatever words the shop says it.
  const std::string_view standard = condition.field == name_of(Field::availability) ? availability_of(value)
                                    : condition.field == name_of(Field::condition)  ? condition_of(value)
                                                                                    : "";
  return text_passes(value) || (!standard.empty() && text_passes(standard));
}

}  // namespace pricefeed
