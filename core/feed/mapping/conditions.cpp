#include <algorithm>

#include "feed/mapping/amount.hpp"
#include "feed/mapping/field_values.hpp"
#include "feed/mapping/vocabulary.hpp"
#include "model/currency.hpp"

// The part of FieldValues that tests conditions.
namespace pricefeed {

namespace {

using Test = Condition::Test;

/// `XL5` is none. `5 kg` can be less or greater, but does not equal 5.
bool is_comparable_number(std::string_view value, const Condition& condition) {
  const auto amount = parse_amount(value);
  return amount && (amount->before == "-" || is_currency_or_empty(amount->before)) &&
         (is_currency_or_empty(amount->after) || condition.test == Test::less ||
          condition.test == Test::greater);
}

}  // namespace

bool FieldValues::holds(const Condition& condition) {
  const auto part_holds = [&](const Condition& part) { return holds(part); };
  if (condition.test == Test::all) {
    return std::ranges::all_of(condition.parts, part_holds);
  }
  if (condition.test == Test::any) {
    return std::ranges::any_of(condition.parts, part_holds);
  }
  const bool is_negative = condition.test == Test::not_equals || condition.test == Test::not_contains;
  const auto any_passes = [&](Values values) {
    return std::ranges::any_of(values, [&](std::string_view value) { return passes(condition, value); });
  };
  const bool is_of_source = condition.field.empty();

  const Values own = is_of_source ? source_values(condition.position) : all(condition.position);
  // What a filter rules out in a product, it rules out in all its variants.
  const bool asks_product = is_of_source && record_->product != nullptr && (own.empty() || is_negative);
  const Values products = asks_product ? record_->product->values[condition.position] : Values();
  const bool found =
      own.empty() && products.empty() ? passes(condition, "") : any_passes(own) || any_passes(products);
  return found != is_negative;
}

const Condition* FieldValues::find_unmet(const Condition& condition) {
  if (condition.test != Test::all) {
    return holds(condition) ? nullptr : &condition;
  }
  for (const Condition& part : condition.parts) {
    if (const Condition* unmet = find_unmet(part)) {
      return unmet->written.empty() ? &condition : unmet;
    }
  }
  return nullptr;
}

/// For a negative test, whether its positive form passes.
bool FieldValues::passes(const Condition& condition, std::string_view value) {
  if (condition.test == Test::regex) {
    return condition.pattern->is_found_in(value);
  }
  if (const auto number = condition.numbers.empty() || !is_comparable_number(value, condition)
                              ? std::nullopt
                              : number_in(value)) {
    const auto compares = [&](Money operand) {
      return condition.test == Test::less      ? number < operand
             : condition.test == Test::greater ? number > operand
                                               : number == operand;
    };
    if (std::ranges::any_of(condition.numbers, compares)) {
      return true;
    }
  }
  if (condition.texts.empty()) {
    return false;
  }
  const auto text_passes = [&](std::string_view candidate) {
    const std::string& text = folded_value(candidate);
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
                                    : condition.field == name_of(Field::currency)
                                        ? currency_of(value.empty() ? plan_.currency : value)
                                        : "";
  return text_passes(value) || (!standard.empty() && text_passes(standard));
}

/// Many rules test the same few values, so each is folded once.
const std::string& FieldValues::folded_value(std::string_view value) {
  constexpr std::size_t most_remembered = 16;
  for (const auto& [known, text] : std::span(folded_).first(folded_count_)) {
    if (known.data() == value.data() && known.size() == value.size()) {
      return text;
    }
  }
  folded_.resize(most_remembered);
  folded_count_ = std::min(folded_count_ + 1, most_remembered);
  return (folded_[folded_count_ - 1] = {value, case_folded(value)}).second;
}

}  // namespace pricefeed
