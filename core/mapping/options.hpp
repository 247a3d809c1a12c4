#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <cctz/time_zone.h>

#include "mapping/field.hpp"
#include "model/hash.hpp"

namespace pricefeed {

/// How one field gets its value.
struct FieldRule {
  Field field;
  std::vector<std::string> from{};  ///< The first of these sources that is not empty, or all of them joined.
  std::optional<std::string> join{};
  std::string written{};  ///< As TOML.
};

/// The field names of one dialect.
struct Preset {
  std::string name;
  std::vector<std::string> signature{};  ///< Names of which a feed must have one to be recognised.
  std::vector<FieldRule> fields{};
  std::vector<FieldRule> xml_fields{};  ///< Take the place of `fields` in XML.
  Hash digest = 0;
};

/// The preset for feeds of no dialect. It also fills the gaps in the others.
inline constexpr std::string_view plain_preset = "plain";

struct MappingOptions {
  bool is_catalog = false;
  std::shared_ptr<const std::vector<Preset>> presets;
  std::string preset;  ///< Empty: recognise it.
  std::vector<FieldRule> fields;
  std::string decimal_mark;  ///< Empty: go by the feed's prices.
  std::string currency = "EUR";
  std::string country;
  cctz::time_zone zone;
};

}  // namespace pricefeed
