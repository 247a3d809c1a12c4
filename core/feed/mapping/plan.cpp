#include "feed/mapping/plan.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/language/field_name.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/amount.hpp"
#include "feed/mapping/recognition.hpp"
#include "feed/read/source_field.hpp"
#include "model/currency.hpp"
#include "model/gtin.hpp"

namespace pricefeed {
namespace {

/// Adds the name if it is new, and returns its position.
std::size_t enrol(std::vector<std::string>& names, const std::string& name) {
  const auto position = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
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

/// A conversion comes after the field's other rules. If it multiplies the price, it does so with the sale
/// price and the former price too.
void bind_conversions(Plan& plan, const std::vector<FieldRule>& conversions) {
  static const std::array followers{FieldRule{.name = "sale_price", .is_conversion = true},
                                    FieldRule{.name = "regular_price", .is_conversion = true}};
  const auto price = std::ranges::find(conversions, name_of(Field::price), &FieldRule::name);
  const auto add = [&](const FieldRule& rule) {
    if (rule.fallback ||
        std::ranges::count(plan.rules, enrol(plan.fields, rule.name), &BoundRule::field) > 0) {
      const bool follows =
          price != conversions.end() && std::ranges::count(followers, rule.name, &FieldRule::name) > 0;
      const std::optional<Factor>& factor = follows && !rule.factor ? price->factor : rule.factor;
      plan.rules.push_back({&rule, enrol(plan.fields, rule.name), {}, true, factor ? &*factor : nullptr});
    }
  };
  std::ranges::for_each(conversions, add);
  for (const FieldRule& follower :
       price != conversions.end() ? std::span(followers) : std::span<const FieldRule>()) {
    std::ranges::count(conversions, follower.name, &FieldRule::name) == 0 ? add(follower) : void();
  }
}

/// Binds all of a mapping but its fields. `overridden` are the rules of a mapping that counts for more.
void bind(Plan& plan, const Mapping& mapping, const std::vector<FieldRule>& overridden) {
  bind_conversions(plan, mapping.conversions);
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
    plan.parent_source = enrol(plan.sources, plan.inheritance->by);
  }
}

/// Of a field's alternative sources, one is enough.
void warn_of_missing_sources(Plan& plan, const Mapping& own, const FeedNames& names) {
  const Plan alone = make_plan(own);
  const auto is_there = [&](std::size_t source) { return names.has(alone.sources[source]); };
  std::set<std::size_t> spare;
  for (const BoundRule& bound : alone.rules) {
    if (!bound.rule->join && std::ranges::any_of(alone.rules, [&](const BoundRule& other) {
          return other.field == bound.field && std::ranges::any_of(other.sources, is_there);
        })) {
      spare.insert(bound.sources.begin(), bound.sources.end());
    }
  }
  for (std::size_t source = 0; source < alone.sources.size(); ++source) {
    if (!is_there(source) && !spare.contains(source)) {
      add_warning(plan.warnings, Code::source_missing, 0, "", alone.sources[source]);
    }
  }
}

/// True for `56.39` and for a GTIN, which no column is named.
bool is_value(const std::string& name) {
  const auto amount = parse_amount(name);
  return Gtin::parse(name) ||
         (amount && amount->mark != 0 && amount->before.empty() && amount->after.empty());
}

[[noreturn]] void refuse_missing(const Reading& reading, const MappingOptions& options,
                                 const Layout& layout) {
  const bool is_csv = layout.format == Format::csv;
  const Place place{is_csv ? layout.header_line : 0};
  if (is_csv && std::ranges::any_of(layout.fields, is_value)) {
    throw Refusal(
        Code::field_missing,
        fmt::format("The feed has no header row: line {} holds values, such as {}. Start it with a row that "
                    "names the columns.",
                    layout.header_line, listed(layout.fields, 4)),
        place);
  }
  std::vector<std::string> lacks;
  for (const auto& [is_there, field] :
       {std::pair{reading.essentials.id, Field::id},
        {reading.essentials.price, options.is_catalog ? Field::gtin : Field::price}}) {
    const auto own = std::ranges::find(options.own.fields, name_of(field), &FieldRule::name);
    if (!is_there) {
      lacks.push_back(own == options.own.fields.end() ? fmt::format("no {} field", name_of(field))
                                                      : fmt::format("no field \"{}\" to take the {} from",
                                                                    listed(own->from), name_of(field)));
    }
  }
  const std::string& preset = reading.preset->name;
  throw Refusal::with_fix(Code::field_missing, "The feed has {}{}. Its {} are: {}.",
                          joined(lacks, " and ", std::identity()),
                          preset == plain_preset ? "" : " for its preset, " + preset,
                          is_csv ? "columns" : "fields", listed(layout.fields, 30))
      .at(place);
}

void check_rival(Plan& plan, const std::string& rival, const std::string& disputed) {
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
  const bool fits_site = std::ranges::count(usual, options.currency) > 0 && online.empty();
  const bool follows_dialect = !usual.empty() && !options.is_own_currency && !is_online && !fits_site;
  plan.currency = follows_dialect ? usual.front() : options.currency.empty() ? "EUR" : options.currency;
  plan.currency_source = follows_dialect            ? CurrencySource::dialect
                         : options.is_own_currency  ? CurrencySource::shop
                         : options.currency.empty() ? CurrencySource::nobody
                                                    : CurrencySource::site;
  const std::string price_name = plan.price_name_in(layout);
  const std::string in_name = currency_sign_in_name(price_name);
  for (const std::string& sign : {layout.currency, in_name}) {
    if (const std::string_view stated = currency_of(trim(sign), plan.currency); !stated.empty()) {
      plan.currency = stated;
      plan.currency_source = CurrencySource::feed;
    }
  }
  if (!in_name.empty() && !is_currency_sign(in_name)) {
    throw Refusal(Code::field_missing,
                  fmt::format("The prices in \"{}\" are in an unknown currency. Write its code beside each "
                              "price, and take the sign out of the header.",
                              printable(price_name)));
  }
  // Looking for other rows takes a pass over the feed, which a shop that sells only abroad is spared.
  if (options.is_own_currency || is_online || online.empty()) {
    plan.preferred_currency = options.currency;
  }
}

/// Where a feed has its price both with and without VAT, a sale price or former price may be either. Then
/// only the shop's own rule, or a name that says "with VAT", has them read.
void leave_out_amounts_of_unknown_vat(Plan& plan, std::vector<ChosenRule>& rules, const Layout& layout) {
  const std::string price = plan.price_name_in(layout);
  const auto is_net_price = [&](const std::string& name) {
    const FieldName meaning(name);
    return name != price && may_name_the_price(meaning) && !meaning.suggests(Hint::sale) &&
           (meaning.suggests(Hint::net) || meaning.words().size() == 1) && !meaning.suggests(Hint::gross);
  };
  if ((plan.preset != plain_preset && !plan.rules.front().is_own) || !names_gross_price(price) ||
      std::ranges::none_of(layout.fields, is_net_price)) {
    return;
  }
  for (ChosenRule& chosen : rules) {
    const auto field = field_named(chosen.rule->name);
    if (!chosen.is_own && (field == Field::sale_price || field == Field::regular_price)) {
      std::erase_if(chosen.sources,
                    [](const std::string& source) { return !FieldName(source).suggests(Hint::gross); });
    }
  }
}

/// A preset cannot require a value in a source that the feed lacks altogether.
void drop_tests_of_missing_sources(Condition& filter, const FeedNames& names) {
  if (filter.test != Condition::Test::all) {
    return;
  }
  std::erase_if(filter.parts, [&](Condition& part) {
    drop_tests_of_missing_sources(part, names);
    return part.test == Condition::Test::not_equals && part.texts == std::vector<std::string>{""} &&
           part.field.empty() && !names.has(part.source);
  });
}

void find_switches(Plan& plan, const Condition& condition) {
  if (const FieldName name(condition.source); name.is_on_switch() || name.is_off_switch()) {
    plan.switches.push_back(condition.position);
  }
  for (const Condition& part : condition.parts) {
    find_switches(plan, part);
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

bool Plan::gives(Field field) const {
  const auto sets_it = [&](const ConditionalRule& rule) {
    return std::ranges::count(rule.steps, index_of(field), &ConditionalRule::Step::position) > 0;
  };
  return std::ranges::count(rules, index_of(field), &BoundRule::field) > 0 ||
         std::ranges::any_of(conditional_rules, sets_it);
}

bool Plan::has_own_rule(Field field) const {
  return std::ranges::any_of(
      rules, [&](const BoundRule& bound) { return bound.is_own && bound.field == index_of(field); });
}

std::vector<std::size_t> Plan::sources_of(Field field) const {
  std::vector<std::size_t> positions;
  for (const BoundRule& bound : rules) {
    if (bound.field == index_of(field)) {
      positions.insert(positions.end(), bound.sources.begin(), bound.sources.end());
    }
  }
  return positions;
}

std::string Plan::name_in(const Layout& layout, Field field) const {
  for (const std::size_t source : sources_of(field)) {
    if (const auto written = std::ranges::find(layout.fields, name_key(sources[source]), name_key);
        written != layout.fields.end()) {
      return *written;
    }
  }
  return "";
}

std::string Plan::price_name_in(const Layout& layout) const {
  const std::string name = name_in(layout, Field::price);
  const std::vector<std::size_t> positions = sources_of(Field::price);
  return name.empty() && !positions.empty() ? sources[positions.front()] : name;
}

Selection Plan::selection(const std::string& country) const {
  Selection selection{.sources = sources,
                      .country = country,
                      .price_sources = sources_of(Field::price),
                      .ignored = dialect->ignore,
                      .allows_short_rows = dialect->has_short_rows};
  for (const Field field : {Field::price, Field::sale_price, Field::regular_price, Field::shipping}) {
    std::ranges::copy(sources_of(field), std::back_inserter(selection.amount_sources));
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
  Recognition recognition = recognise(options, layout);
  Reading& reading = recognition.reading;
  Plan plan{.preset = reading.preset->name,
            .dialect = reading.preset,
            .shipping_orders = shipping_orders_in(layout),
            .fields = {field_names.begin(), field_names.end()}};
  if (layout.fields.empty()) {
    choose_currency(plan, options, layout, online_currencies);
    return plan;
  }
  if (!reading.essentials.complete()) {
    refuse_missing(reading, options, layout);
  }
  check_rival(plan, recognition.rival, recognition.disputed_field);
  const auto bind_rules = [&](bool of_price) {
    for (const ChosenRule& chosen : reading.rules) {
      if ((chosen.rule->name == name_of(Field::price)) == of_price) {
        bind(plan, *chosen.rule, chosen.sources);
        plan.rules.back().is_own = chosen.is_own;
      }
    }
  };
  bind_rules(true);  // First, because the sale price takes the factor of whichever rule gives the price.
  if (!plan.rules.empty()) {
    leave_out_amounts_of_unknown_vat(plan, reading.rules, layout);
  }
  choose_currency(plan, options, layout, online_currencies);
  for (ChosenRule& chosen : reading.rules) {  // `Sale price £` does not go with a price in euros.
    std::erase_if(chosen.sources, [&](const std::string& source) {
      const std::string sign = chosen.is_own ? "" : currency_sign_in_name(source);
      return !sign.empty() && currency_of(sign, plan.currency) != plan.currency;
    });
  }
  bind_rules(false);

  bind(plan, plan.dialect->mapping, options.own.fields);
  for (Condition& filter : plan.filters) {
    drop_tests_of_missing_sources(filter, names);
  }
  const std::size_t presets_filters = plan.filters.size();
  bind(plan, options.own, {});
  for (const Condition& filter : std::span(plan.filters).subspan(presets_filters)) {
    find_switches(plan, filter);
  }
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
