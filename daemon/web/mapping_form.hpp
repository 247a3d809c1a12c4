#pragma once

#include <map>
#include <string>
#include <vector>

#include "operate/onboard/check.hpp"
#include "settings/edits.hpp"
#include "web/templates.hpp"

namespace pricefeed::web {

/// `price` of the key `fields.price`.
inline std::string field_of(const std::string& key) {
  return key.substr(key.find('.') + 1);
}

/// A TOML array of those values.
std::string inline_list(const std::vector<std::string>& items);

/// The inputs of the mapping editor by their names, and what they say as settings. A plain setting has an
/// input named by its key. A field has several, such as `fields.price:regex`, and so has each condition, such
/// as `filter:0:test`. What these cannot show stands as TOML in the input that ends in `:toml`.
class MappingForm {
 public:
  /// Stands in a field's drop-down for no source at all.
  static constexpr std::string_view no_source = "(nothing)";

  explicit MappingForm(std::map<std::string, std::string> inputs = {}) : inputs_(std::move(inputs)) {}
  /// The inputs of a field that each hold the value of one key of its rule.
  static constexpr auto rule_inputs = std::to_array<std::string_view>(
      {"value", "default", "type", "format", "regex", "unmapped", "multiply", "round"});
  /// The form that shows a shop's table. Of the lists that the console adds to, it has the console's items.
  static MappingForm of(const Setting& table);
  /// Gives a field empty inputs if it has none, so that the form can say that it has no rule.
  void add_field(const std::string& key) { inputs_.try_emplace(key + ":from"); }

  /// Empty for an input that the form has not.
  std::string operator[](const std::string& name) const {
    return inputs_.contains(name) ? inputs_.at(name) : "";
  }
  /// Whether any of the field's inputs beside its source is filled.
  bool has_conversion(const std::string& key) const;
  /// The keys that the form has inputs for. The standard fields come first, in their usual order.
  std::vector<std::string> keys() const;
  /// What the names of the inputs of each of those conditions start with, such as `rules:2`.
  std::vector<std::string> rows_of(const std::string& key) const;
  /// The items of `filter` or `rules` as TOML; none for another key.
  std::vector<std::string> conditions_of(const std::string& key) const;
  /// A key's value as TOML; empty when the form gives it none. Throws a SettingsError.
  std::string toml_of(const std::string& key) const;

 private:
  std::vector<std::string> conversion_of(const std::string& key) const;
  std::string field_toml(const std::string& key) const;
  std::string condition_toml(const std::string& row) const;
  std::string row_toml(const std::string& row) const;
  void show_field(const std::string& key, const Setting& rule);
  void show_row(const std::string& row, const Setting& item);
  /// Shows the setting as TOML instead, unless the inputs under `name` say the same as it does.
  void keep_if_faithful(const std::string& name, const std::function<std::string()>& compose,
                        const Setting& setting);

  std::map<std::string, std::string> inputs_;
};

/// What the template `mapping` takes to show a form. `survey` has the feed's source fields, and `table` says
/// where each setting comes from. Where the survey has none, the form's last page named them as `sources`.
PageData mapping_inputs_of(const MappingForm& form, Check survey, const Setting& table,
                           const SiteSettings& site, const std::string& sources = "");

}  // namespace pricefeed::web
