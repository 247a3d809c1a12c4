#include <algorithm>

#include "base/text/text.hpp"
#include "feed/mapping/amount.hpp"
#include "settings/mapping_tables.hpp"

namespace pricefeed {
namespace {

using Test = Condition::Test;

Money read_number(const Setting& setting) {
  const std::string text = field_text(setting);
  const auto amount = parse_amount(text);
  if (!amount || amount->ambiguous != 0 || !amount->after.empty() ||
      (!amount->before.empty() && amount->before != "-")) {
    setting.refuse("must be a number");
  }
  return {amount->before.empty() ? amount->value.e4 : -amount->value.e4};
}

void read_operands(const Setting& setting, Direction direction, Condition& condition) {
  const Test test = condition.test;
  if (test == Test::regex) {
    condition.pattern = setting.parsed_by(Pattern::regex);
    return;
  }
  setting.require(!setting.as_list().empty(), "must not be an empty list");
  for (const Setting& operand : setting.as_list()) {
    const bool is_number = operand.type == Setting::Type::integer || operand.type == Setting::Type::decimal;
    if (test == Test::all || test == Test::any) {
      condition.parts.push_back(read_condition(operand, direction));
    } else if (test == Test::less || test == Test::greater ||
               (is_number && test <= Test::not_equals && operand.scalar.size() < 12)) {
      condition.numbers.push_back(read_number(operand));
    } else {
      condition.texts.push_back(case_folded(field_text(operand)));
    }
  }
}

}  // namespace

Condition read_condition(const Setting& table, Direction direction) {
  // The tests are in the order of their enum.
  const std::vector<std::string> keys{"equals",      "not_equals", "less",         "greater",
                                      "begins_with", "contains",   "not_contains", "regex",
                                      "all",         "any",        "field",        "source"};
  table.allow_only(keys);
  const Setting* field = table.find("field");
  const Setting* source = table.find("source");
  Condition whole{.origin = table.origin(), .written = table.to_toml()};
  for (const Setting& item : table.items) {
    if (&item == field || &item == source) {
      continue;
    }
    Condition part{.test = static_cast<Test>(std::ranges::find(keys, item.name) - keys.begin()),
                   .origin = item.origin()};
    if (part.test < Test::all) {
      item.require((field == nullptr) != (source == nullptr), "needs either a field or a source beside it");
      field != nullptr ? part.field = field_name(*field, field->as_text(), direction)
                       : part.source = source->as_text();
    }
    read_operands(item, direction, part);
    whole.parts.push_back(std::move(part));
  }
  table.require(!whole.parts.empty(), "needs a test, such as equals = \"...\"");
  return whole;
}

ConditionalRule read_conditional_rule(const Setting& table, Direction direction) {
  table.allow_only({"when", "set", "copy", "clear"});
  ConditionalRule rule{read_condition(table.at("when"), direction), {}, table.origin()};
  if (const Setting* copy = table.find("copy")) {
    for_each_field(*copy, direction, [&](const std::string& field, const Setting& from) {
      rule.steps.push_back({field, "", field_name(from, from.as_text(), direction)});
    });
  }
  if (const Setting* set = table.find("set")) {
    for_each_field(*set, direction, [&](const std::string& field, const Setting& value) {
      rule.steps.push_back({field, field_text(value)});
    });
  }
  if (const Setting* clear = table.find("clear")) {
    for (const Setting& field : clear->as_list()) {
      rule.steps.push_back({field_name(field, field.as_text(), direction)});
    }
  }
  table.require(!rule.steps.empty(), "needs set, copy or clear");
  return rule;
}

}  // namespace pricefeed
