#include "settings/mapping_tables.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/field.hpp"
#include "feed/read/feed_text.hpp"

namespace pricefeed {
namespace {

Relation read_relation(const Setting& table) {
  table.allow_only({"file", "feed", "record", "encoding", "key", "value", "sheet"});
  const auto text_of = [&](const char* key) {
    return table.find(key) != nullptr ? table.at(key).as_text() : "";
  };
  Relation relation{table.find("file") != nullptr ? table.at("file").as_path() : "",
                    text_of("feed"),
                    text_of("record"),
                    text_of("encoding"),
                    table.at("key").as_text(),
                    table.at("value").as_text(),
                    text_of("sheet")};
  table.require(relation.feed.empty() != (relation.file.empty() && relation.record.empty()),
                "needs one of file, feed and record");
  if (!relation.encoding.empty() && !is_known_encoding(relation.encoding)) {
    table.at("encoding").refuse("must name an encoding, such as \"windows-1252\"");
  }
  return relation;
}

Inheritance read_inheritance(const Setting& table) {
  table.allow_only({"by", "parent", "sources", "combined"});
  const Setting* parent = table.find("parent");
  const Setting* combined = table.find("combined");
  Inheritance inheritance{
      .by = table.at("by").as_text(),
      .parents = (parent != nullptr ? *parent : table.at("by")).as_texts(),
      .prefixes = {},
      .sources = table.at("sources").as_texts(),
      .combined = combined != nullptr ? combined->as_texts() : std::vector<std::string>()};
  for (const std::string& source : inheritance.parents) {
    inheritance.prefixes.push_back(inheritance.prefixes.empty() ? "" : ascii_lower(source) + ":");
  }
  return inheritance;
}

[[noreturn]] void refuse_unknown(const std::string& origin, std::string_view what, const std::string& name,
                                 const std::vector<std::string>& known) {
  throw SettingsError("{}: there is no {} {}.{}", origin, what, printable(name),
                      known.empty() ? "" : fmt::format(" Did you mean {}?", nearest(name, known)));
}

void check_field(const std::string& name, const std::string& origin, const std::vector<std::string>& known) {
  if (!name.empty() && std::ranges::count(known, name) == 0) {
    refuse_unknown(origin, "field", name.starts_with(extra_prefix) ? name.substr(extra_prefix.size()) : name,
                   known);
  }
}

void check_condition(const Condition& condition, const std::vector<std::string>& known) {
  if (const std::string& field = condition.field;
      field.starts_with(extra_prefix) && std::ranges::count(known, field) == 0) {
    const std::string name = printable(field.substr(extra_prefix.size()));
    throw SettingsError("{}: there is no field {}. To test a column of the feed, write source = \"{}\".",
                        condition.origin, name, name);
  }
  check_field(condition.field, condition.origin, known);
  for (const Condition& part : condition.parts) {
    check_condition(part, known);
  }
}

}  // namespace

void read_mapping_table(const Setting& table, Direction direction, Mapping& mapping) {
  std::string& written = mapping.written[table.name];
  written += (written.empty() ? "" : " + ") + table.to_toml();
  if (table.name == "fields") {
    read_field_rules(table, direction, mapping);
  } else if (table.name == "inherit") {
    mapping.inheritance = read_inheritance(table);
  } else if (table.name == "relations") {
    for (const Setting& relation : table.as_table()) {
      mapping.relations[relation.name] = read_relation(relation);
    }
  } else {
    for (const Setting& item : table.as_list()) {
      table.name == "rules" ? mapping.rules.push_back(read_conditional_rule(item, direction))
                            : mapping.filters.push_back(read_condition(item, direction));
    }
  }
}

void check_mapping(const Mapping& mapping, Direction direction) {
  std::vector<std::string> relations;
  std::ranges::transform(mapping.relations, std::back_inserter(relations),
                         [](const auto& entry) { return entry.first; });
  std::vector<std::string> fields(field_names.begin(),
                                  direction == Direction::inward ? field_names.end() : field_names.begin());
  std::vector<FieldRule> rules = mapping.fields;
  std::ranges::copy(mapping.conversions, std::back_inserter(rules));
  for (const FieldRule& rule : rules) {
    fields.push_back(rule.name);
    if (rule.type == FieldRule::Type::relation_lookup && !mapping.relations.contains(rule.relation)) {
      refuse_unknown(rule.origin, "relation", rule.relation, relations);
    }
  }
  for (const ConditionalRule& rule : mapping.rules) {
    check_condition(rule.when, fields);
    for (const auto& step : rule.steps) {
      check_field(step.copy_from, rule.origin, fields);
      step.value.empty() && step.copy_from.empty() ? check_field(step.field, rule.origin, fields)
                                                   : fields.push_back(step.field);
    }
  }
  for (const Condition& filter : mapping.filters) {
    check_condition(filter, fields);
  }
}

}  // namespace pricefeed
