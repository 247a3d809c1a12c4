#include "feed/mapping/entity.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>

#include <fmt/core.h>

#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/read/record.hpp"

namespace pricefeed {
namespace {

/// By their keys, joined with dots.
using Properties = std::map<std::string, const Json*, std::less<>>;

[[noreturn]] void refuse(std::string_view text, std::string_view example) {
  throw std::invalid_argument(fmt::format("\"{}\" is not like {}", printable(text), example));
}

void flatten(const Json& object, const std::string& prefix, Properties& properties) {
  for (const Json& member : object.items) {
    if (prefix.size() + member.key.size() > longest_id) {
      throw std::invalid_argument("has a property whose name is over 1,000 bytes");
    }
    if (member.is(Json::Kind::object) && !member.items.empty()) {
      flatten(member, prefix + member.key + ".", properties);
    } else if (!properties.emplace(prefix + member.key, &member).second) {
      throw std::invalid_argument(
          fmt::format("has two properties that are both \"{}\"", printable(prefix + member.key)));
    }
  }
}

/// The value that `flatten` would put under that name.
const Json* property_of(const Json& object, std::string_view name) {
  const Json* found = object.find(name);
  for (std::size_t dot = 0; found == nullptr && (dot = name.find('.', dot + 1)) != std::string_view::npos;) {
    const Json* inner = object.find(name.substr(0, dot));
    found = inner != nullptr ? property_of(*inner, name.substr(dot + 1)) : nullptr;
  }
  return found;
}

/// A list gives several, and a property that is missing or blank none.
std::vector<std::string_view> values_of(const Json& record, std::string_view property) {
  std::vector<std::string_view> values;
  if (const Json* found = property_of(record, property)) {
    for (const Json& value : found->is(Json::Kind::array) ? std::span(found->items) : std::span(found, 1)) {
      if (value.is_text_or_number() && !trim(value.text).empty()) {
        values.push_back(trim(value.text));
      }
    }
  }
  return values;
}

std::string code_of(const CodeTemplate& code, std::string_view value) {
  return fmt::format("{}#{}:{}", code.type, code.origin, value);
}

std::vector<std::string> edges_of(const Json& record, const std::vector<EdgeTemplate>& templates,
                                  std::string_view end) {
  std::vector<std::string> edges;
  for (const auto& [type, other_end] : templates) {
    for (const std::string_view value : values_of(record, other_end.property)) {
      edges.push_back(JsonObject().text("type", type).text(end, code_of(other_end, value)).str());
    }
  }
  return edges;
}

}  // namespace

std::string type_named(std::string_view text) {
  if (text.size() < 2 || text.size() > 200 || text.front() != '/' ||
      text.find_first_of("#|:, ") != std::string_view::npos) {
    refuse(text, "/Person");
  }
  return std::string(text);
}

CodeTemplate CodeTemplate::parse(std::string_view text, std::string_view type) {
  std::string_view rest = text;
  if (const std::size_t hash = text.find('#'); text.starts_with('/')) {
    if (hash == std::string_view::npos) {
      refuse(text, "/Organization#Salesforce:org_id; in a URL, # is written %23");
    }
    type = text.substr(0, hash);
    rest.remove_prefix(hash + 1);
  }
  const std::size_t colon = std::min(rest.find(':'), rest.size());
  const std::string_view origin = trim(rest.substr(0, colon));
  const std::string_view property = trim(rest.substr(std::min(colon + 1, rest.size())));
  if (origin.empty() || property.empty() || rest.find_first_of("#|,") != std::string_view::npos) {
    refuse(text, "Salesforce:id, an origin and the property that holds the id");
  }
  return {type_named(type), std::string(origin), std::string(property)};
}

std::string CodeTemplate::str() const {
  return code_of(*this, property);
}

EdgeTemplate EdgeTemplate::parse(std::string_view text, std::string_view entity_type) {
  const std::size_t bar = text.find('|');
  if (bar == std::string_view::npos || !text.starts_with('/')) {
    refuse(text, "/Works|/Organization#Salesforce:org_id");
  }
  return {type_named(trim(text.substr(0, bar))),
          CodeTemplate::parse(trim(text.substr(bar + 1)), entity_type)};
}

std::string EdgeTemplate::str() const {
  return type + "|" + other_end.str();
}

std::string EntityMapping::id_in(const Json& record) const {
  const std::string& property = origin_code.value().property;
  const Json* id = property_of(record, property);
  if (id == nullptr || !id->is_text_or_number() || trim(id->text).empty()) {
    throw std::invalid_argument(
        fmt::format("lacks its id: the property \"{}\" has no text or number", printable(property)));
  }
  if (!is_fit_id(code_of(*origin_code, id->text))) {
    throw std::invalid_argument("has an id that is too long, or has control characters");
  }
  return std::string(trim(id->text));
}

EntityMapping::Entity EntityMapping::map(const Json& record) const {
  std::vector<std::string> all_codes{code_of(origin_code.value(), id_in(record))};
  for (const CodeTemplate& code : codes) {
    for (const std::string_view value : values_of(record, code.property)) {
      all_codes.push_back(code_of(code, value));
    }
  }
  std::sort(all_codes.begin() + 1, all_codes.end());
  all_codes.erase(std::unique(all_codes.begin() + 1, all_codes.end()), all_codes.end());
  all_codes.erase(std::remove(all_codes.begin() + 1, all_codes.end(), all_codes.front()), all_codes.end());

  Properties flat;
  flatten(record, vocabulary_prefix + ".", flat);
  JsonObject properties;
  for (const auto& [key, value] : flat) {
    properties.raw(key, value->str());
  }
  const std::vector<std::string_view> names = values_of(record, name);
  JsonObject entity;
  entity.text("code", all_codes.front()).list("codes", all_codes, json_string).text("entity_type", type);
  entity.list("incoming_edges", edges_of(record, incoming_edges, "from"), std::identity());
  entity.text("name", name.empty() || names.empty() ? "" : names.front());
  entity.list("outgoing_edges", edges_of(record, outgoing_edges, "to"), std::identity());
  return {all_codes.front(), entity.raw("properties", properties.str()).str()};
}

}  // namespace pricefeed
