#pragma once

#include <functional>

#include "feed/mapping/language.hpp"
#include "feed/mapping/options.hpp"
#include "settings/setting.hpp"

// Reads the mapping language from TOML. Each throws a SettingsError.
namespace pricefeed {

/// In an import a field is a standard one or goes to `extra`; in an export it is a column of any name.
enum class Direction { inward, outward };

/// The name under which a Mapping knows the field.
std::string field_name(const Setting& setting, const std::string& written, Direction direction);

/// Text, a number or a truth value, as the text of a field.
std::string field_text(const Setting& setting);

/// Visits the entries of a table by field, with their full names. `extra.size = ...` makes a table within it.
void for_each_field(const Setting& table, Direction direction,
                    const std::function<void(const std::string&, const Setting&)>& visit);

/// Reads `[fields]`. Its rules replace any earlier ones for the same fields.
void read_field_rules(const Setting& table, Direction direction, Mapping& mapping);

Condition read_condition(const Setting& table, Direction direction);
ConditionalRule read_conditional_rule(const Setting& table, Direction direction);

/// Adds one of `fields`, `rules`, `filter`, `relations` and `inherit` to a mapping.
void read_mapping_table(const Setting& table, Direction direction, Mapping& mapping);

/// Checks that every relation and field which the mapping names exists.
void check_mapping(const Mapping& mapping, Direction direction);

/// The presets built into the program, and those in `folder`, which replace any of the same name.
std::shared_ptr<const std::vector<Preset>> load_presets(const std::filesystem::path& folder);

}  // namespace pricefeed
