#include "feed/mapping/field_values.hpp"

#include <array>
#include <cstring>

#include <fmt/format.h>

#include "base/json/json_writer.hpp"
#include "feed/mapping/amount.hpp"
#include "feed/mapping/conversion.hpp"
#include "feed/read/variants.hpp"

namespace pricefeed {
namespace {

using Type = FieldRule::Type;

bool is_amount(const std::string& field) {
  return field == name_of(Field::price) || field == name_of(Field::sale_price) ||
         field == name_of(Field::regular_price) || field == name_of(Field::shipping);
}

/// A variant's title is often only what sets it apart, such as its size.
std::string full_title(std::string_view product, std::string_view variant) {
  if (variant == "Default Title") {  // Shopify's name for a product's only variant.
    return std::string(product);
  }
  return ::memmem(variant.data(), variant.size(), product.data(), product.size()) != nullptr
             ? std::string(variant)
             : fmt::format("{} - {}", product, variant);
}

}  // namespace

FieldValues::FieldValues(const Plan& plan, const Tables& tables, cctz::time_zone zone,
                         DecimalMark decimal_mark, ColumnOrders date_orders)
    : plan_(plan),
      tables_(tables),
      zone_(zone),
      decimal_mark_(std::move(decimal_mark)),
      date_orders_(std::move(date_orders)),
      slots_(plan.fields.size()) {}

/// Most of a preset's rules are for names that the record does not have.
bool FieldValues::may_give_value(const BoundRule& bound) const {
  const FieldRule& rule = *bound.rule;
  return std::ranges::any_of(bound.sources,
                             [&](std::size_t source) { return !record_->values[source].empty(); }) ||
         record_->product != nullptr || !tables_.inherited.empty() || rule.constant || rule.fallback ||
         rule.factor || (rule.pattern && rule.pattern->has_default());
}

bool FieldValues::load(const Record& record) {
  record_ = &record;
  composed_.clear();
  faults_.clear();
  folded_count_ = 0;
  for (Slot& slot : slots_) {
    slot.clear();
  }
  for (const BoundRule& bound : plan_.rules) {
    if (Slot& slot = slots_[bound.field]; bound.rule->is_conversion) {
      apply_conversion(bound, slot);
    } else if (slot.values.empty() && !slot.spoilt && may_give_value(bound)) {
      apply(bound, slot);
    }
  }
  if (!decimal_mark_) {
    return true;
  }
  for (const ConditionalRule& rule : plan_.conditional_rules) {
    for (const auto& [field, value, copy_from, position, copy_position] :
         holds(rule.when) ? std::span(rule.steps) : std::span<const ConditionalRule::Step>()) {
      Slot& slot = slots_[position];
      copy_from.empty() ? slot.clear() : void(slot = slots_[copy_position]);
      slot.overruled_by = &rule;
      if (!value.empty()) {
        slot.values = {value};
      } else if (slot.is_literal && is_amount(field)) {
        std::ranges::transform(slot.values, slot.values.begin(),
                               [&](std::string_view number) { return keep(unmistakable(number)); });
      }
    }
  }
  unmet_filter_ = nullptr;
  for (const Condition& filter : plan_.filters) {
    unmet_filter_ = unmet_filter_ != nullptr ? unmet_filter_ : find_unmet(filter);
  }
  return unmet_filter_ == nullptr;
}

std::vector<FieldValues::Trace> FieldValues::traces() const {
  std::vector<Trace> traces;
  for (std::size_t field = 0; field < slots_.size(); ++field) {
    const Slot& slot = slots_[field];
    Trace trace{plan_.fields[field], fmt::format("{}", fmt::join(slot.values, ", ")), "", "", ""};
    if (slot.overruled_by != nullptr) {
      trace.rule = "when " + slot.overruled_by->when.written;
      trace.origin = slot.overruled_by->origin;
    } else if (!slot.values.empty() || slot.spoilt) {
      const FieldRule* rule = slot.rule->rule;
      const std::vector<std::size_t>& sources = slot.rule->sources;
      trace.source = rule->join        ? fmt::format("{}", fmt::join(rule->from, " + "))
                     : sources.empty() ? ""
                                       : plan_.sources[sources[slot.source]];
      trace.rule = slot.factor != nullptr && !rule->factor ? rule->written + " times the price's factor"
                                                           : rule->written;
      trace.origin = rule->origin;
      if (slot.conversion != nullptr && slot.conversion != rule) {
        trace.rule +=
            slot.conversion->written.empty() ? " times the price's factor" : " " + slot.conversion->written;
        trace.origin = slot.conversion->origin;
      }
    } else {
      continue;
    }
    traces.push_back(std::move(trace));
  }
  return traces;
}

std::function<DateOrders()> FieldValues::orders_of(std::size_t field) const {
  return [this, field] { return date_orders_ ? date_orders_(field) : ~DateOrders(); };
}

/// A spreadsheet may leave a date as its number of days since 1899.
std::optional<Time> FieldValues::time_in(std::string_view text, Field field, DayEdge edge) const {
  constexpr std::int64_t seconds_per_day = 86'400;
  const auto serial =
      text.find_first_not_of("0123456789.,") == std::string_view::npos ? parse_amount(text) : std::nullopt;
  const std::int64_t days = serial ? serial->value.e4 / Money::unit : 0;
  if (days < 36'526 || days > 73'050) {  // The years 2000 to 2099.
    return parse_time(text, edge, zone_, orders_of(index_of(field)));
  }
  const std::int64_t seconds = serial->value.e4 % Money::unit * seconds_per_day / Money::unit;
  const cctz::civil_day day =
      cctz::civil_day(1899, 12, 30) + days + (seconds == 0 && edge == DayEdge::end ? 1 : 0);
  return cctz::convert(cctz::civil_minute(day) + (seconds + 30) / 60, zone_);
}

std::string_view FieldValues::first_of_source(std::size_t source) {
  const Values own = source_values(source);
  const Values values =
      own.empty() && record_->product != nullptr ? Values(record_->product->values[source]) : own;
  return values.empty() ? "" : values.front();
}

FieldValues::Values FieldValues::source_values(std::size_t source) {
  const Values own = record_->values[source];
  const auto table = tables_.inherited.find(source);
  if (table == tables_.inherited.end() ||
      (!own.empty() && std::ranges::count(plan_.inheritance->combined, plan_.sources[source]) == 0)) {
    return own;
  }
  const Values parents = record_->values[plan_.parent_source];
  const Table::Row* found = parents.empty() ? nullptr : table->second.find(parents.front());
  if (found == nullptr) {
    return own;
  }
  inherited_.assign(own.begin(), own.end());
  inherited_.emplace_back(found->values.front());
  is_inherited_literal_ = found->is_literal;
  return inherited_;
}

bool FieldValues::is_literal(std::string_view value) const {
  return record_->is_literal(value) || (is_inherited_literal_ && value.data() == inherited_.back().data());
}

void FieldValues::take_value(std::string_view value, const FieldRule& rule, Slot& slot) {
  if (record_->is_error(value)) {
    return spoil(Code::bad_value, rule, value, slot);
  }
  const bool is_typed = is_literal(value);
  slot.is_literal = is_typed && !rule.join;
  slot.has_number = slot.has_number || is_typed;
  slot.values.push_back(
      is_typed && (slot.factor != nullptr || is_amount(rule.name)) ? keep(unmistakable(value)) : value);
}

void FieldValues::take_sources(const BoundRule& bound, Slot& slot) {
  const FieldRule& rule = *bound.rule;
  if (rule.constant && decimal_mark_ && !rule.constant->empty()) {
    slot.values.emplace_back(*rule.constant);
  }
  for (std::size_t i = 0; i < bound.sources.size() && (rule.join || slot.values.empty()) && !slot.spoilt;
       ++i) {
    slot.source = i;
    const Values own = source_values(bound.sources[i]);
    const bool inherits = rule.join && own.empty() && record_->product != nullptr;
    for (const std::string_view value : inherits ? Values(record_->product->values[bound.sources[i]]) : own) {
      take_value(value, rule, slot);
    }
  }
  if (slot.spoilt) {
    slot.values.clear();
  } else if (rule.join && slot.values.size() > 1) {
    slot.values = {keep(fmt::format("{}", fmt::join(slot.values, *rule.join)))};
  } else if (!rule.join && record_->product != nullptr) {
    take_from_product(bound, slot);
  }
}

bool FieldValues::holds_for_variants(std::size_t field, std::string_view value) const {
  if (field == index_of(Field::sale_price) || field == index_of(Field::regular_price)) {
    // These go with the product's price, if it has one.
    const BoundRule* price = slots_[index_of(Field::price)].rule;
    return price != nullptr && std::ranges::all_of(price->sources, [&](std::size_t source) {
             const auto& products = record_->product->values[source];
             return products.empty() || products == record_->values[source];
           });
  }
  constexpr std::array own{Field::id, Field::gtin, Field::mpn, Field::price};
  return field == index_of(Field::stock) ? value == "0" : std::ranges::count(own, field, index_of) == 0;
}

void FieldValues::take_from_product(const BoundRule& bound, Slot& slot) {
  const auto& shared = record_->product->values;
  const auto source =
      std::ranges::find_if(bound.sources, [&](std::size_t one) { return !shared[one].empty(); });
  if (source == bound.sources.end() || !holds_for_variants(bound.field, shared[*source].front())) {
    return;
  }
  if (slot.values.empty()) {
    slot.source = static_cast<std::size_t>(source - bound.sources.begin());
    for (const std::string_view value :
         Values(shared[*source]).first(std::min(shared[*source].size(), most_product_fields))) {
      take_value(value, *bound.rule, slot);
    }
  } else if (bound.field == index_of(Field::title) && !bound.is_own) {
    slot.values = {keep(full_title(shared[*source].front(), slot.values.front()))};
  }
}

void FieldValues::apply(const BoundRule& bound, Slot& slot) {
  const FieldRule& rule = *bound.rule;
  slot.rule = &bound;
  slot.is_literal = false;
  // A price in cents or without VAT has a sale price like it, and that one must not go online as it is.
  const bool follows_price = !plan_.preset.empty() && (bound.field == index_of(Field::sale_price) ||
                                                       bound.field == index_of(Field::regular_price));
  slot.factor = rule.factor ? &*rule.factor : follows_price ? slots_[index_of(Field::price)].factor : nullptr;
  take_sources(bound, slot);
  convert_all(bound, slot);
}

/// A value that the conversion leaves as it is stays the very same, so a number stays a number.
void FieldValues::apply_conversion(const BoundRule& bound, Slot& slot) {
  Slot converted = slot;
  converted.factor = bound.factor;
  convert_all(bound, converted);
  if (converted.values != slot.values || converted.spoilt || bound.rule->type == Type::integer) {
    converted.rule = slot.values.empty() ? &bound : slot.rule;
    converted.conversion = bound.rule;
    slot = std::move(converted);
  }
}

void FieldValues::convert_all(const BoundRule& bound, Slot& slot) {
  const FieldRule& rule = *bound.rule;
  if (rule.type != Type::automatic || !rule.actions.empty() || slot.factor != nullptr) {
    if (slot.values.empty() && !slot.spoilt && rule.pattern && rule.pattern->has_default()) {
      slot.values.emplace_back();
    }
    apply_actions(rule, true, slot);
    slot.is_literal = rule.type == Type::integer || rule.type == Type::boolean;
    for (const std::string_view text : std::exchange(slot.values, {})) {
      convert(bound, text, slot);
    }
    apply_actions(rule, false, slot);
  }
  if (slot.values.empty() && !slot.spoilt && rule.fallback && !rule.fallback->empty() && decimal_mark_) {
    slot.values.emplace_back(*rule.fallback);
  }
}

void FieldValues::apply_actions(const FieldRule& rule, bool before, Slot& slot) {
  for (const ListAction& action : rule.actions) {
    if (action.before != before || slot.values.empty()) {
      continue;
    }
    slot.is_list = action.explode;
    slot.is_literal = false;
    if (!action.explode) {
      slot.values = {keep(fmt::format("{}", fmt::join(slot.values, action.delimiter)))};
      continue;
    }
    for (std::string_view rest : std::exchange(slot.values, {})) {
      while (!rest.empty()) {
        const std::string_view piece = rest.substr(0, rest.find(action.delimiter));
        rest.remove_prefix(std::min(rest.size(), piece.size() + action.delimiter.size()));
        if (!trim(piece).empty()) {
          slot.values.push_back(trim(piece));
        }
      }
    }
  }
}

void FieldValues::convert(const BoundRule& bound, std::string_view text, Slot& slot) {
  const FieldRule& rule = *bound.rule;
  const auto finish = [&](std::string_view translated) { add_typed(bound, translated, text, slot); };
  if (rule.type == Type::regex) {
    if (const auto result = rule.pattern->apply(text)) {
      finish(*result);
    } else if (!rule.fallback) {
      spoil(Code::bad_value, rule, text, slot);
    }
  } else if (rule.type == Type::mapping) {
    const auto found = rule.map.find(text);
    finish(found != rule.map.end() ? std::string_view(found->second)
           : rule.unmapped         ? std::string_view(*rule.unmapped)
                                   : text);
  } else if (rule.type != Type::relation_lookup) {
    finish(text);
  } else if (const auto* found = tables_.relations.at(rule.relation).find(text)) {
    for (const std::string& value : found->values) {
      finish(found->is_literal && is_amount(rule.name) ? unmistakable(value) : value);
    }
  } else if (!rule.fallback) {
    spoil(Code::not_in_relation, rule, text, slot);
  }
}

/// Adds `translated` to the slot, multiplied and in the standard form of the rule's type. `text` is what the
/// feed said.
void FieldValues::add_typed(const BoundRule& bound, std::string_view translated, std::string_view text,
                            Slot& slot) {
  const FieldRule& rule = *bound.rule;
  std::optional<std::string> result(trim(translated));
  if (result->empty()) {
    return;
  }
  if (slot.factor != nullptr && decimal_mark_) {
    result = multiply(*result, bound, *slot.factor);
  }
  const bool is_date = rule.type == Type::date || rule.type == Type::datetime;
  if (result && (rule.type == Type::integer || rule.type == Type::boolean || (is_date && decimal_mark_))) {
    result = standard_form(*result, rule, zone_, orders_of(bound.field));
  }
  result ? slot.values.push_back(keep(std::move(*result))) : spoil(Code::bad_value, rule, text, slot);
}

void FieldValues::spoil(Code code, const FieldRule& rule, std::string_view text, Slot& slot) {
  slot.spoilt = true;
  faults_.emplace_back(code, fmt::format("{}: {}", rule.name, text));
}

std::optional<std::string> FieldValues::multiply(std::string_view text, const BoundRule& bound,
                                                 const Factor& factor) {
  const auto amount = parse_amount(text);
  const auto number = number_in(text);
  const auto product = number ? multiplied(Money{std::abs(number->e4)}, factor) : std::nullopt;
  if (!product) {
    // An amount that cannot be read is reported as that, and `free` is still free.
    return is_amount(bound.rule->name) && !amount ? std::optional(std::string(text)) : std::nullopt;
  }
  const bool is_count = bound.rule->type == Type::integer || bound.rule->name == name_of(Field::stock);
  const std::string digits = is_count && product->e4 % Money::unit == 0
                                 ? std::to_string(product->e4 / Money::unit)
                                 : to_string(*product);
  return fmt::format("{}{}{}{}", amount->before, is_amount(bound.rule->name) ? unmistakable(digits) : digits,
                     amount->after.empty() ? "" : " ", amount->after);
}

std::optional<Money> FieldValues::number_in(std::string_view text) {
  const auto amount = parse_amount(text);
  if (!amount) {
    return std::nullopt;
  }
  const char mark = amount->ambiguous == 0 || is_literal(text) ? '.' : decimal_mark_(text, record_->line);
  const std::int64_t sign = amount->before.find('-') == std::string_view::npos ? 1 : -1;
  return mark == 0 ? std::nullopt : std::optional(Money{sign * amount->read_with(mark).e4});
}

std::string FieldValues::json(std::size_t field) const {
  const Slot& slot = slots_[field];
  std::vector<std::string> items;
  for (const std::string_view value : slot.values) {
    std::string clean;
    assign_clean(clean, value);
    items.push_back(slot.is_literal && is_json_literal(clean) ? clean : json_string(clean));
  }
  return items.empty()                      ? ""
         : slot.is_list || items.size() > 1 ? fmt::format("[{}]", fmt::join(items, ","))
                                            : items.front();
}

}  // namespace pricefeed
