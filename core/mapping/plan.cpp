#include "mapping/plan.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "mapping/field.hpp"
#include "mapping/recognition.hpp"
#include "model/currency.hpp"
#include "read/source_field.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

std::size_t position_in(const std::vector<std::string>& names, const std::string& name) {
  return static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
}

std::size_t enrol(std::vector<std::string>& names, const std::string& name) {
  const std::size_t position = position_in(names, name);
  if (position == names.size()) {
    names.push_back(name);
  }
  return position;
}

void bind(Plan& plan, const FieldRule& rule, const std::vector<std::string>& sources) {
  BoundRule bound{&rule, enrol(plan.fields, rule.name), {}};
  for (const std::string& source : sources) {
    bound.sources.push_back(enrol(plan.sources, source));
  }
  plan.rules.push_back(std::move(bound));
}

void bind(Plan& plan, Condition& condition) {
  if (condition.parts.empty() && condition.test != Condition::Test::all) {
    condition.position =
        condition.field.empty() ? enrol(plan.sources, condition.source) : enrol(plan.fields, condition.field);
  }
  for (Condition& part : condition.parts) {
    bind(plan, part);
  }
}

/// Binds all of a mapping but its fields. `overridden` are the rules of a mapping that counts for more.
void bind(Plan& plan, const Mapping& mapping, const std::vector<FieldRule>& overridden) {
  for (ConditionalRule rule : mapping.rules) {
    std::erase_if(rule.steps, [&](const auto& step) {
      return std::ranges::count(overridden, step.field, &FieldRule::name) > 0;
    });
    bind(plan, rule.when);
    for (auto& step : rule.steps) {
      step.position = enrol(plan.fields, step.field);
      step.copy_position = enrol(plan.fields, step.copy_from.empty() ? step.field : step.copy_from);
    }
    plan.conditional_rules.push_back(std::move(rule));
  }
  for (const Condition& filter : mapping.filters) {
    bind(plan, plan.filters.emplace_back(filter));
  }
  for (const BoundRule& bound : plan.rules) {
    if (const auto relation = mapping.relations.find(bound.rule->relation);
        relation != mapping.relations.end()) {
      plan.relations[relation->first] = &relation->second;
    }
  }
  if (mapping.inheritance) {
    plan.inheritance = &*mapping.inheritance;
    enrol(plan.sources, plan.inheritance->by);
  }
}

void warn_of_missing_sources(Plan& plan, const Mapping& own, const FeedNames& names) {
  for (const std::string& source : make_plan(own).sources) {
    if (!names.has(source)) {
      add_warning(plan.warnings, Code::source_missing, 0, "", source);
    }
  }
}

[[noreturn]] void refuse_missing(Field field, const MappingOptions& options, const Layout& layout,
                                 const Preset& preset) {
  const auto own = std::ranges::find(options.own.fields, name_of(field), &FieldRule::name);
  const std::string lack =
      own == options.own.fields.end()
          ? fmt::format("The feed has no {} field{}", name_of(field),
                        preset.name == plain_preset ? "" : " for its preset, " + preset.name)
          : fmt::format("The feed has no field \"{}\" to take the {} from", listed(own->from),
                        name_of(field));
  throw Refusal(
      Code::field_missing,
      fmt::format("{}. Its {} are: {}. {}", lack, layout.format == Format::csv ? "columns" : "fields",
                  listed(layout.fields, 30), info_of(Code::field_missing).fix),
      {layout.format == Format::csv ? layout.header_line : 0});
}

void check_recognition(Plan& plan, const Recognition& recognition, const MappingOptions& options,
                       const Layout& layout) {
  const auto& [reading, rival, disputed] = recognition;
  if (!reading.essentials.complete()) {
    refuse_missing(!reading.essentials.id ? Field::id
                   : options.is_catalog   ? Field::gtin
                                          : Field::price,
                   options, layout, *reading.preset);
  }
  const std::string doubt = fmt::format("{} or {}, which differ on the {}", plan.preset, rival, disputed);
  if (disputed == name_of(Field::id) || disputed == name_of(Field::price)) {
    throw Refusal(Code::preset_unclear, fmt::format("The feed could be {}.", doubt));
  }
  if (!rival.empty()) {
    add_warning(plan.warnings, Code::preset_doubtful, 0, "", doubt);
  }
}

void choose_currency(Plan& plan, const MappingOptions& options, const Layout& layout,
                     const std::vector<std::string>& online) {
  const std::vector<std::string>& usual = plan.dialect->currencies;
  const bool is_online = std::ranges::count(online, options.currency) > 0;
  // Where the site and the dialect disagree, that is a doubt. Until it is settled, what is online stays so.
  const bool follows_dialect = !usual.empty() && !options.is_own_currency && !is_online;
  plan.currency = follows_dialect ? usual.front() : options.currency.empty() ? "EUR" : options.currency;
  plan.currency_source = follows_dialect            ? CurrencySource::dialect
                         : options.is_own_currency  ? CurrencySource::shop
                         : options.currency.empty() ? CurrencySource::nobody
                                                    : CurrencySource::site;
  if (const std::string_view stated = currency_of(trim(layout.currency), plan.currency); !stated.empty()) {
    plan.currency = stated;
    plan.currency_source = CurrencySource::feed;
  }
  // Looking for other rows takes a pass over the feed, which a shop that sells only abroad is spared.
  if (options.is_own_currency || is_online || online.empty()) {
    plan.preferred_currency = options.currency;
  }
}

/// Reads the order of a rate's parts from headers such as `shipping(country:service:price)`.
std::vector<std::vector<std::string>> shipping_orders_in(const Layout& layout) {
  std::vector<std::vector<std::string>> orders;
  for (const std::string_view name : layout.fields) {
    if (const std::size_t open = name.find('(');
        open != std::string_view::npos && name_key(name) == "shipping") {
      std::ranges::transform(split(name.substr(open), "(:)"), std::back_inserter(orders.emplace_back()),
                             name_key);
    }
  }
  return orders;
}

}  // namespace

std::size_t Plan::field(const std::string& name) const {
  return position_in(fields, name);
}

std::size_t Plan::source(const std::string& name) const {
  return position_in(sources, name);
}

bool Plan::gives(Field field) const {
  const auto sets_it = [&](const ConditionalRule& rule) {
    return std::ranges::count(rule.steps, index_of(field), &ConditionalRule::Step::position) > 0;
  };
  return std::ranges::count(rules, index_of(field), &BoundRule::field) > 0 ||
         std::ranges::any_of(conditional_rules, sets_it);
}

Selection Plan::selection(const std::string& country) const {
  Selection selection{.sources = sources, .country = country, .ignored = dialect->ignore};
  for (const BoundRule& bound : rules) {
    if (bound.field == index_of(Field::price)) {
      std::ranges::copy(bound.sources, std::back_inserter(selection.price_sources));
    }
  }
  return selection;
}

Hash Plan::digest() const {
  Hash digest = hash_of(preset, hash_of(currency, hash_of(preferred_currency)));
  for (const BoundRule& bound : rules) {
    digest = hash_of(bound.rule->name, digest);
    for (const std::size_t position : bound.sources) {
      digest = hash_of(sources[position], digest);
    }
  }
  return digest;
}

Plan make_plan(const MappingOptions& options, const Layout& layout,
               const std::vector<std::string>& online_currencies) {
  const FeedNames names(layout.fields, layout.signs, layout.format, options.country);
  const Recognition recognition = recognise(options, names);
  const Preset& preset = *recognition.reading.preset;
  Plan plan{.preset = preset.name,
            .dialect = &preset,
            .shipping_orders = shipping_orders_in(layout),
            .fields = {field_names.begin(), field_names.end()}};
  choose_currency(plan, options, layout, online_currencies);
  if (layout.fields.empty()) {
    return plan;
  }
  check_recognition(plan, recognition, options, layout);
  for (const ChosenRule& chosen : recognition.reading.rules) {
    bind(plan, *chosen.rule, chosen.sources);
    plan.rules.back().is_own = chosen.is_own;
  }
  // The sale price takes the factor of whichever rule gives the price.
  std::stable_partition(plan.rules.begin(), plan.rules.end(),
                        [](const BoundRule& bound) { return bound.field == index_of(Field::price); });
  bind(plan, preset.mapping, options.own.fields);
  bind(plan, options.own, {});
  warn_of_missing_sources(plan, options.own, names);
  return plan;
}

Plan make_plan(const Mapping& mapping) {
  Plan plan;
  for (const FieldRule& rule : mapping.fields) {
    bind(plan, rule, rule.from);
  }
  bind(plan, mapping, {});
  return plan;
}

}  // namespace pricefeed
