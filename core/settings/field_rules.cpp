#include "settings/field_rules.hpp"

#include <algorithm>

#include "model/text.hpp"

namespace pricefeed {
namespace {

std::vector<std::string> read_sources(const Setting& setting) {
  std::vector<std::string> sources;
  for (const std::string& source : setting.as_texts()) {
    if (!trim(source).empty()) {
      sources.emplace_back(trim(source));
    }
  }
  return sources;
}

FieldRule read_rule(const Setting& setting) {
  const auto field = field_named(setting.name);
  if (!field) {
    setting.refuse_as_unknown(setting.name, std::vector<std::string>(field_names.begin(), field_names.end()));
  }
  FieldRule rule{.field = *field, .written = setting.to_toml()};
  if (setting.type != Setting::Type::table) {
    rule.from = read_sources(setting);
    return rule;
  }
  setting.allow_only(std::vector<std::string>{"from", "join"});
  const Setting* from = setting.find("from");
  if (from == nullptr) {
    setting.refuse("needs from = \"...\"");
  }
  rule.from = read_sources(*from);
  if (const Setting* join = setting.find("join")) {
    rule.join = join->as_text();
  }
  return rule;
}

}  // namespace

void read_field_rules(const Setting& table, std::vector<FieldRule>& rules) {
  for (const Setting& setting : table.as_table()) {
    FieldRule rule = read_rule(setting);
    std::erase_if(rules, [&](const FieldRule& earlier) { return earlier.field == rule.field; });
    rules.push_back(std::move(rule));
  }
}

}  // namespace pricefeed
