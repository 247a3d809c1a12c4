#include "web/mapping_form.hpp"

#include <algorithm>

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"
#include "feed/mapping/field.hpp"
#include "settings/mapping_tables.hpp"
#include "settings/units.hpp"

namespace pricefeed::web {

namespace {

/// Stands for an empty value among the lines of a condition.
constexpr std::string_view empty_operand = R"("")";

bool is_rows_key(const std::string& key) {
  return key == "filter" || key == "rules";
}

/// A number is written as one, so that it does not depend on the feed's decimal mark.
std::string number_or_text(std::string_view text) {
  static const RE2 number(R"(-?(0|[1-9]\d{0,8})(\.\d{1,6})?)");
  return RE2::FullMatch(text, number) ? std::string(text) : json_string(text);
}

/// A value for that field. Elsewhere than in an amount, 2.10 is not 2.1.
std::string value_for(std::string_view field, std::string_view text) {
  const bool is_amount =
      std::ranges::count(split("price regular_price sale_price shipping add_vat_percent stock", " "), field) >
      0;
  return is_amount ? number_or_text(trim(text)) : json_string(trim(text));
}

/// The items of a list that the console has added.
std::vector<Setting> added_items(const Setting* list) {
  std::vector<Setting> items;
  std::ranges::copy_if(list != nullptr ? list->as_list() : std::span<const Setting>(),
                       std::back_inserter(items), [](const Setting& item) { return item.file->is_console; });
  return items;
}

std::string inline_table(const std::vector<std::string>& members) {
  return "{ " + joined(members, ", ", std::identity()) + " }";
}
/// Lines such as `op voorraad = in_stock`, as a table.
std::string map_toml(const std::string& key, const std::string& lines) {
  std::vector<std::string> entries;
  for (const std::string_view line : split(lines, "\r\n")) {
    // Either side may have an equals sign of its own, as a link does. The one between them then has spaces.
    const std::size_t spaced = line.find(" = ");
    const std::size_t sign = spaced != std::string_view::npos ? spaced + 1 : line.find('=');
    if (sign == std::string_view::npos ||
        (spaced != std::string_view::npos ? spaced != line.rfind(" = ") : sign != line.rfind('='))) {
      throw SettingsError(
          R"(Each line in the value map of {} is like "yes = in_stock", with one " = ", and "{}" is not.)",
          field_of(key), printable(line));
    }
    entries.push_back(fmt::format("{} = {}", json_string(trim(line.substr(0, sign))),
                                  value_for(field_of(key), line.substr(sign + 1))));
  }
  return entries.empty() ? "" : inline_table(entries);
}

std::string text_of(const Setting* setting, std::string_view separator = "\n") {
  return setting == nullptr
             ? ""
             : joined(setting->as_list(), separator, [](const Setting& item) { return item.scalar; });
}

/// The same for two settings that differ only in the order of their keys, or in a list around one value.
std::string gist_of(const Setting& setting) {
  if (setting.type == Setting::Type::list) {
    return setting.items.size() == 1 ? gist_of(setting.items.front())
                                     : "[" + joined(setting.items, ",", gist_of) + "]";
  }
  std::vector<std::string> members;
  for (const Setting& item : setting.items) {
    // The form always shows a plain `from`, and may add one.
    if (item.name != "from" || item.type != Setting::Type::text) {
      members.push_back(json_string(item.name) + "=" + gist_of(item));
    }
  }
  std::ranges::sort(members);
  return setting.type == Setting::Type::table ? inline_table(members) : setting.to_toml();
}

}  // namespace

std::string inline_list(const std::vector<std::string>& items) {
  return "[" + joined(items, ", ", std::identity()) + "]";
}

std::vector<std::string> MappingForm::keys() const {
  std::vector<std::string> keys;
  for (const auto& [name, value] : inputs_) {
    const std::string key =
        name.starts_with("fields.") ? name.substr(0, name.rfind(':')) : name.substr(0, name.find(':'));
    if ((key.starts_with("fields.") || std::ranges::count(editable_keys, key) > 0) &&
        std::ranges::count(keys, key) == 0) {
      keys.push_back(key);
    }
  }
  std::ranges::stable_sort(
      keys, {}, [](const std::string& key) { return std::ranges::find(field_names, field_of(key)); });
  return keys;
}

std::vector<std::string> MappingForm::rows_of(const std::string& key) const {
  std::vector<std::string> rows;
  for (std::string row; row = fmt::format("{}:{}", key, rows.size()),
                        inputs_.contains(row + ":subject") || inputs_.contains(row + ":toml");) {
    rows.push_back(row);
  }
  return rows;
}

std::vector<std::string> MappingForm::conditions_of(const std::string& key) const {
  std::vector<std::string> items;
  if (is_rows_key(key)) {
    std::ranges::transform(rows_of(key), std::back_inserter(items),
                           [&](const std::string& row) { return row_toml(row); });
  }
  std::erase(items, "");
  return items;
}

std::string MappingForm::toml_of(const std::string& key) const {
  if (key.starts_with("fields.")) {
    return field_toml(key);
  }
  const std::string text = key == "feed.delimiter" ? (*this)[key] : std::string(trim((*this)[key]));
  std::vector<std::string> items = conditions_of(key);
  if (key == "contact" || key == "feed.ignore") {
    std::ranges::transform(split(text, key == "contact" ? ",; \r\n" : "\r\n"), std::back_inserter(items),
                           json_string);
  } else if (!text.empty()) {
    return json_string(text);
  }
  return items.empty() ? "" : inline_list(items);
}

std::vector<std::string> MappingForm::conversion_of(const std::string& key) const {
  const auto input = [&](std::string_view part) { return (*this)[fmt::format("{}:{}", key, part)]; };
  std::vector<std::string> members;
  for (const std::string_view name : rule_inputs) {
    std::string text = input(name);
    const bool is_number = name == "multiply" || name == "round";
    const bool is_value = name == "value" || name == "default" || name == "unmapped";
    if (is_number) {
      std::ranges::replace(text, ',', '.');
    }
    if (!text.empty()) {
      members.push_back(fmt::format("{} = {}", name,
                                    is_number  ? number_or_text(trim(text))
                                    : is_value ? value_for(field_of(key), text)
                                               : json_string(text)));
    }
  }
  if (const std::string map = map_toml(key, input("map")); !map.empty()) {
    members.push_back("map = " + map);
  }
  std::vector<std::string> actions;
  for (const auto& [type, event] : {std::pair{"explode", "before"}, {"implode", "after"}}) {
    if (const std::string delimiter = input(type); !delimiter.empty()) {
      actions.push_back(fmt::format(R"({{ type = "{}", delimiter = {}, event = "{}" }})", type,
                                    json_string(delimiter), event));
    }
  }
  if (!actions.empty()) {
    members.push_back("actions = " + inline_list(actions));
  }
  return members;
}

bool MappingForm::has_conversion(const std::string& key) const {
  return std::ranges::any_of(inputs_, [&](const auto& input) {
    const std::string& name = input.first;
    return name.starts_with(key + ":") && !input.second.empty() && !name.ends_with(":from");
  });
}

std::string MappingForm::field_toml(const std::string& key) const {
  const std::string from = (*this)[key + ":from"];
  std::vector<std::string> members = conversion_of(key);
  if (std::string toml(trim((*this)[key + ":toml"])); !toml.empty()) {
    return from.empty() && members.empty() ? toml
                                           : throw SettingsError(
                                                 "{} has a rule in TOML, and also a source or a conversion. "
                                                 "Change that rule, or empty its box.",
                                                 field_of(key));
  }
  if (members.empty()) {
    return from.empty() ? "" : json_string(from == no_source ? "" : from);
  }
  const bool has_source = !from.empty() && from != no_source;
  const bool is_constant = !(*this)[key + ":value"].empty();
  if (is_constant && has_source) {
    throw SettingsError(
        R"({} has a source, and also "Always this value". Empty that box, or choose Nothing as its source.)",
        field_of(key));
  }
  if (!is_constant && from == no_source) {
    throw SettingsError(
        "{} has Nothing as its source, so there is nothing to convert. Choose a source, or empty its boxes.",
        field_of(key));
  }
  if (!is_constant) {
    members.insert(members.begin(), has_source ? "from = " + json_string(from) : "as_recognised = true");
  }
  return inline_table(members);
}

std::string MappingForm::condition_toml(const std::string& row) const {
  const std::string subject = (*this)[row + ":subject"];  // Such as "source:colour".
  const std::string test = (*this)[row + ":test"];
  const std::string operands = (*this)[row + ":operands"];
  std::vector<std::string> values;
  for (const std::string_view line : split(operands, "\r\n")) {
    values.push_back(test == "less" || test == "greater" ? number_or_text(line)
                                                         : json_string(line == empty_operand ? "" : line));
  }
  if (values.empty()) {
    values.push_back(json_string(""));
  }
  return inline_table(
      {fmt::format("{} = {}", toml_key(subject.substr(0, subject.find(':'))),
                   json_string(subject.substr(subject.find(':') + 1))),
       fmt::format("{} = {}", toml_key(test), values.size() == 1 ? values.front() : inline_list(values))});
}

std::string MappingForm::row_toml(const std::string& row) const {
  if ((*this)[row + ":subject"].empty()) {
    return std::string(trim((*this)[row + ":toml"]));
  }
  if (row.starts_with("filter")) {
    return condition_toml(row);
  }
  const std::string action = (*this)[row + ":action"];
  const std::string field = json_string((*this)[row + ":field"]);
  const std::string step =
      action == "clear"
          ? field
          : inline_table({field + " = " +
                          value_for(action == "copy" ? "" : (*this)[row + ":field"], (*this)[row + ":to"])});
  return inline_table({"when = " + condition_toml(row), toml_key(action) + " = " + step});
}

void MappingForm::keep_if_faithful(const std::string& name, const std::function<std::string()>& compose,
                                   const Setting& setting) {
  std::string composed;
  try {
    composed = compose();
  } catch (const SettingsError&) {
    composed.clear();
  }
  const auto is_under_name = [&](const auto& input) { return input.first.starts_with(name + ":"); };
  const bool has_line_break = std::ranges::any_of(inputs_, [&](const auto& input) {
    return is_under_name(input) && !input.first.ends_with(":map") && !input.first.ends_with(":operands") &&
           input.second.find_first_of("\r\n") != std::string::npos;
  });
  if (has_line_break || composed.empty() ||
      gist_of(parse_value("value", composed, "console")) != gist_of(setting)) {
    std::erase_if(inputs_, is_under_name);
    inputs_[name + ":toml"] = setting.to_toml();
  }
}

void MappingForm::show_field(const std::string& key, const Setting& rule) {
  const auto set = [&](std::string_view part, std::string value) {
    inputs_[fmt::format("{}:{}", key, part)] = std::move(value);
  };
  if (rule.type != Setting::Type::table) {
    set("from", rule.scalar.empty() ? std::string(no_source) : rule.scalar);
  } else if (rule.find("value") == nullptr && rule.find("as_recognised") == nullptr) {
    set("from", rule.find("from") != nullptr ? rule.at("from").scalar : rule.name);
  }
  for (const std::string_view name : rule_inputs) {
    set(name, text_of(rule.find(name)));
  }
  if (const Setting* map = rule.find("map")) {
    set("map", joined(map->items, "\n", [](const Setting& entry) {
          return printable(entry.name, 1000) + " = " + printable(entry.scalar, 1000);
        }));
  }
  if (const Setting* actions = rule.find("actions")) {
    for (const Setting& action : actions->as_list()) {
      set(text_of(action.find("type")), text_of(action.find("delimiter")));
    }
  }
  keep_if_faithful(
      key, [&] { return field_toml(key); }, rule);
}

void MappingForm::show_row(const std::string& row, const Setting& item) {
  const Setting& condition = item.find("when") != nullptr ? item.at("when") : item;
  for (const Setting& part : condition.items) {
    if (part.name == "field" || part.name == "source") {
      inputs_[row + ":subject"] = part.name + ":" + part.scalar;
    } else {
      inputs_[row + ":test"] = part.name;
      inputs_[row + ":operands"] = joined(part.as_list(), "\n", [](const Setting& one) {
        return one.scalar.empty() ? std::string(empty_operand) : one.scalar;
      });
    }
  }
  for (const char* action : {"set", "copy", "clear"}) {
    if (const Setting* step = item.find(action)) {
      const bool has_target = step->type == Setting::Type::table && !step->items.empty();
      inputs_[row + ":action"] = action;
      inputs_[row + ":field"] = has_target ? step->items.front().name : text_of(step);
      inputs_[row + ":to"] = has_target ? step->items.front().scalar : "";
    }
  }
  keep_if_faithful(
      row, [&] { return row_toml(row); }, item);
}

MappingForm MappingForm::of(const Setting& table) {
  MappingForm form;
  for (const std::string_view name : editable_keys) {
    const std::string key(name);
    const Setting* setting = setting_at(table, key);
    if (is_rows_key(key)) {
      for (const Setting& item : added_items(setting)) {
        form.show_row(fmt::format("{}:{}", key, form.rows_of(key).size()), item);
      }
      form.inputs_[fmt::format("{}:{}:subject", key, form.rows_of(key).size())] = "";
    } else if (is_additive(key)) {
      form.inputs_[key] = joined(added_items(setting), "\n", std::mem_fn(&Setting::scalar));
    } else if (key != "url" || table.file->is_console) {  // A file's URL is a secret.
      form.inputs_[key] = text_of(setting, ", ");
    }
  }
  for (const std::string_view field : field_names) {
    form.inputs_[fmt::format("fields.{}:from", field)] = "";
  }
  if (const Setting* fields = table.find("fields")) {
    for_each_field(*fields, Direction::inward, [&](const std::string& name, const Setting& rule) {
      form.show_field("fields." + name, rule);
    });
  }
  return form;
}

}  // namespace pricefeed::web
