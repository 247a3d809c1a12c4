#pragma once

#include <memory>
#include <string>
#include <vector>

#include <cctz/time_zone.h>

#include "mapping/language.hpp"
#include "model/hash.hpp"

namespace pricefeed {

/// One dialect.
struct Preset {
  std::string name;
  std::string base{};  ///< The preset that it extends.

  /// It is recognised in a feed that has all the names of any one of these.
  std::vector<std::vector<std::string>> signature{};

  /// Names that do not have their plain meaning in this dialect.
  std::vector<std::string> ignore{};
  std::string currency{};
  Mapping mapping{};
  std::vector<FieldRule> xml_fields{};  ///< Take the place of the mapping's fields in XML.
  Hash digest = 0;
};

/// The preset for feeds of no dialect. It also fills the gaps in the others.
inline constexpr std::string_view plain_preset = "plain";

struct MappingOptions {
  bool is_catalog = false;
  std::shared_ptr<const std::vector<Preset>> presets;
  std::string preset;  ///< Empty: recognise it.
  Mapping own;
  std::string decimal_mark;  ///< Empty: go by the feed's prices.
  std::string currency;      ///< Empty: the preset's, or EUR.
  std::string country;
  cctz::time_zone zone;
};

}  // namespace pricefeed
