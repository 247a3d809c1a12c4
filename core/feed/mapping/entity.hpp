#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json/json.hpp"

// Turns a submitted record into an entity. Whatever is wrong here is a std::invalid_argument that says
// how.

namespace pricefeed {

/// `/Organization#Salesforce:org_id`: makes a code from a record's property.
struct CodeTemplate {
  /// `type` counts where the text names none.
  static CodeTemplate parse(std::string_view text, std::string_view type);
  std::string str() const;

  std::string type;
  std::string origin;
  std::string property;
};

/// `/Works|/Organization#Salesforce:org_id`
struct EdgeTemplate {
  static EdgeTemplate parse(std::string_view text, std::string_view entity_type);
  std::string str() const;

  std::string type;
  CodeTemplate other_end;
};

/// Checks a name such as `/Person`, and returns it.
std::string type_named(std::string_view text);

struct EntityMapping {
  /// The value of the origin code's property.
  std::string id_in(const Json& record) const;

  struct Entity {
    std::string code;
    std::string json;
  };
  Entity map(const Json& record) const;

  std::string type;
  std::optional<CodeTemplate> origin_code;
  std::string vocabulary_prefix;
  std::string name;
  std::vector<CodeTemplate> codes;
  std::vector<EdgeTemplate> incoming_edges;
  std::vector<EdgeTemplate> outgoing_edges;
};

}  // namespace pricefeed
