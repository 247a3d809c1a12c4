#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/text/text.hpp"
#include "base/time/time.hpp"

namespace pricefeed {

/// Text as a JSON string, which is also a TOML string.
std::string json_string(std::string_view text);

/// A number, true or false.
bool is_json_literal(std::string_view text);

template <class Items, class ToJson>
std::string json_list(const Items& items, const ToJson& to_json) {
  return "[" + joined(items, ",", to_json) + "]";
}

/// Builds one JSON object, member by member, so that only one file pays for compiling the JSON library's
/// writer.
class JsonObject {
 public:
  /// `json` is a JSON value already.
  JsonObject& raw(std::string_view key, std::string_view json);

  /// Writes empty text as null.
  JsonObject& text(std::string_view key, std::string_view value);
  JsonObject& number(std::string_view key, std::optional<std::int64_t> value);
  JsonObject& flag(std::string_view key, bool value) { return raw(key, value ? "true" : "false"); }
  JsonObject& time(std::string_view key, std::optional<Time> value) {
    return text(key, value ? to_iso(*value) : "");
  }

  template <class Items, class ToJson>
  JsonObject& list(std::string_view key, const Items& items, const ToJson& to_json) {
    return raw(key, json_list(items, to_json));
  }

  std::string str() const { return "{" + members_ + "}"; }

 private:
  std::string members_;
};

}  // namespace pricefeed
