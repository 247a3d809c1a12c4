#include <algorithm>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/conversion.hpp"
#include "feed/mapping/field.hpp"
#include "settings/mapping_tables.hpp"

namespace pricefeed {
namespace {

using Type = FieldRule::Type;

std::vector<std::string> read_sources(const Setting& setting) {
  std::vector<std::string> sources;
  for (const std::string& source : setting.as_texts()) {
    if (!trim(source).empty()) {
      sources.emplace_back(trim(source));
    }
  }
  return sources;
}

Factor read_factor(const Setting& setting) {
  const std::string_view text = setting.scalar;
  const std::size_t point = std::min(text.find('.'), text.size());
  const std::string_view fraction = text.substr(std::min(point + 1, text.size()));
  const auto numerator = parse_integer(std::string(text.substr(0, point)).append(fraction));
  setting.require(numerator > 0 && point <= 9 && fraction.size() <= 9,
                  R"(must be a positive decimal number with up to nine decimals, such as 1.21 or "0.00001")");
  Factor factor{*numerator};
  for (std::size_t place = 0; place < fraction.size(); ++place) {
    factor.denominator *= 10;
  }
  return factor;
}

ListAction read_action(const Setting& table) {
  table.allow_only({"type", "delimiter", "event"});
  ListAction action{table.at("type").as_choice({"explode", "implode"}) == "explode",
                    table.at("delimiter").as_text(),
                    table.at("event").as_choice({"before", "after"}) == "before"};
  table.require(!action.explode || !action.delimiter.empty(), "needs a delimiter to explode at");
  return action;
}

/// `regex`, `map` and `relation` each imply their type, and each of those types needs its key.
Type read_type(const Setting& table) {
  const std::vector<std::string> names{"auto",     "int",   "string",  "bool",           "date",
                                       "datetime", "regex", "mapping", "relation_lookup"};
  std::optional<Type> type;
  if (const Setting* named = table.find("type")) {
    type = static_cast<Type>(std::ranges::find(names, named->as_choice(names)) - names.begin());
  }
  for (const auto& [key, implied] :
       {std::pair{"regex", Type::regex}, {"map", Type::mapping}, {"relation", Type::relation_lookup}}) {
    if (type == implied) {
      table.at(key);
    } else if (const Setting* given = table.find(key); given != nullptr && type) {
      given->refuse(fmt::format("goes with type = \"{}\" only", names.at(static_cast<std::size_t>(implied))));
    } else if (given != nullptr) {
      type = implied;
    }
  }
  return type.value_or(Type::automatic);
}

void read_key(const Setting& setting, FieldRule& rule) {
  const std::string& key = setting.name;
  if (key == "from") {
    rule.from = read_sources(setting);
  } else if (key == "as_recognised") {
    rule.is_conversion = setting.as_flag();
  } else if (key == "join") {
    rule.join = setting.as_text();
  } else if (key == "value" || key == "default" || key == "unmapped") {
    (key == "value" ? rule.constant : key == "default" ? rule.fallback : rule.unmapped) = field_text(setting);
  } else if (key == "format" || key == "relation") {
    (key == "format" ? rule.format : rule.relation) = setting.as_text();
  } else if (key == "multiply") {
    rule.factor = read_factor(setting);
  } else if (key == "regex") {
    rule.pattern = setting.parsed_by(Pattern::rule);
  } else if (key == "map") {
    for (const Setting& entry : setting.as_table()) {
      rule.map[entry.name] = field_text(entry);
    }
  } else if (key == "actions") {
    std::ranges::transform(setting.as_list(), std::back_inserter(rule.actions), read_action);
  }
}

void check_rule(const Setting& table, FieldRule& rule) {
  const auto only_with = [&](const char* key, bool allowed, std::string_view what) {
    if (const Setting* given = table.find(key); given != nullptr && !allowed) {
      given->refuse(fmt::format("goes with {} only", what));
    }
  };
  const bool is_time = rule.type == Type::date || rule.type == Type::datetime;
  only_with("format", is_time, "a date or datetime");
  only_with("unmapped", rule.type == Type::mapping, "a map");
  only_with("round", rule.factor.has_value(), "multiply");
  only_with("from", !rule.constant, "a rule without a value");
  for (const char* key : {"from", "join", "value"}) {
    only_with(key, !rule.is_conversion, "a rule without as_recognised");
  }
  if (rule.fallback && !rule.fallback->empty() &&
      (rule.type == Type::integer || rule.type == Type::boolean || is_time)) {
    const auto standard = standard_form(*rule.fallback, {.name = "", .type = rule.type}, {});
    table.at("default").require(standard.has_value(), "does not fit the type");
    rule.fallback = is_time ? rule.fallback : standard;
  }
}

FieldRule read_rule(const Setting& setting, const std::string& name) {
  FieldRule rule{.name = name, .origin = setting.origin(), .is_from_console = setting.file->is_console};
  if (setting.type != Setting::Type::table) {
    if (setting.type != Setting::Type::text && setting.type != Setting::Type::list) {
      setting.refuse(
          fmt::format("must name a source. For a constant, write {{ value = {} }}", setting.scalar));
    }
    rule.from = read_sources(setting);
    return rule;
  }
  setting.allow_only({"from", "join", "value", "default", "type", "format", "regex", "map", "unmapped",
                      "relation", "actions", "multiply", "round", "as_recognised"});
  rule.written = setting.to_toml();
  rule.type = read_type(setting);
  if (setting.find("value") == nullptr) {
    rule.from = {setting.name};
  }
  for (const Setting& item : setting.items) {
    read_key(item, rule);
  }
  check_rule(setting, rule);
  if (const Setting* round = setting.find("round")) {
    rule.factor->decimals = static_cast<int>(round->as_integer(0, 4));
  }
  return rule;
}

/// A conversion works on an earlier file's rule for that field, and any other rule replaces it.
void read_field(const Setting& setting, const std::string& name, Mapping& mapping) {
  const auto is_for_it = [&](const FieldRule& earlier) { return earlier.name == name; };
  const bool has_alternatives = setting.type == Setting::Type::list &&
                                std::ranges::count(setting.items, Setting::Type::table, &Setting::type) > 0;
  std::vector<FieldRule> rules;
  for (const Setting& alternative : has_alternatives ? setting.as_list() : std::span(&setting, 1)) {
    rules.push_back(read_rule(alternative, name));
    alternative.require(!has_alternatives || !rules.back().is_conversion,
                        "cannot have as_recognised in a list");
  }
  std::erase_if(mapping.conversions, is_for_it);
  std::vector<FieldRule>& list = rules.front().is_conversion ? mapping.conversions : mapping.fields;
  std::erase_if(list, is_for_it);
  std::ranges::move(rules, std::back_inserter(list));
}

/// `variant.color = ...` makes a table of fields, and `variant = { from = ... }` is the rule of one further
/// field.
bool is_table_of_fields(const Setting& setting) {
  constexpr auto keys_of_rules = std::to_array<std::string_view>(
      {"from", "value", "default", "regex", "map", "relation", "actions", "multiply"});
  const auto is_there = [&](std::string_view key) { return setting.find(key) != nullptr; };
  return setting.type == Setting::Type::table &&
         (setting.name == "extra" ||
          (setting.name == "variant" && std::ranges::none_of(keys_of_rules, is_there)));
}

}  // namespace

std::string field_name(const Setting& setting, const std::string& written, Direction direction) {
  if (direction == Direction::outward || field_named(written) || written.starts_with(extra_prefix) ||
      written.starts_with(variant_prefix)) {
    return written;
  }
  // A misspelt price would go to `extra`, and leave the wrong column in force.
  for (const std::string_view standard : std::span(field_names).first(index_of(Field::net_content))) {
    if (is_misspelling(ascii_lower(written), standard)) {
      throw SettingsError(
          "{}: there is no field {}. Did you mean {}? For a further field of this name, write extra.{}.",
          setting.origin(), printable(written), standard, printable(written));
    }
  }
  return std::string(extra_prefix) + written;
}

std::string field_text(const Setting& setting) {
  setting.require(setting.type != Setting::Type::list && setting.type != Setting::Type::table,
                  "must be text, a number, true or false");
  return setting.type == Setting::Type::decimal ? unmistakable(setting.scalar) : setting.scalar;
}

void for_each_field(const Setting& table, Direction direction,
                    const std::function<void(const std::string&, const Setting&)>& visit) {
  for (const Setting& setting : table.as_table()) {
    if (direction == Direction::outward || !is_table_of_fields(setting)) {
      visit(field_name(setting, setting.name, direction), setting);
      continue;
    }
    for (const Setting& item : setting.items) {
      visit(setting.name + "." + item.name, item);
    }
  }
}

void read_field_rules(const Setting& table, Direction direction, Mapping& mapping) {
  for_each_field(table, direction, [&](const std::string& name, const Setting& setting) {
    read_field(setting, name, mapping);
  });
}

}  // namespace pricefeed
