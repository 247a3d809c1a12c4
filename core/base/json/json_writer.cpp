#include "base/json/json_writer.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace pricefeed {

std::string json_string(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c < '\x7F' && c != '"' && c != '\\'; })) {
    return '"' + std::string(text) + '"';
  }
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

bool is_json_literal(std::string_view text) {
  return text.find_first_of("\"[{n") != 0 && nlohmann::json::accept(text);
}

JsonObject& JsonObject::raw(std::string_view key, std::string_view json) {
  members_.append(members_.empty() ? "" : ",").append(json_string(key)).append(":").append(json);
  return *this;
}

JsonObject& JsonObject::text(std::string_view key, std::string_view value) {
  return raw(key, value.empty() ? "null" : json_string(value));
}

JsonObject& JsonObject::number(std::string_view key, std::optional<std::int64_t> value) {
  return raw(key, value ? std::to_string(*value) : "null");
}

}  // namespace pricefeed
