#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "json/json.hpp"
#include "time/time.hpp"

namespace pricefeed::api {

/// A call's parameters by name, however they were passed. Null counts as left out. Whatever is wrong with one
/// is an RpcError.
class RpcParams {
 public:
  /// `names` are in the order of their positions.
  RpcParams(const Json* params, const std::vector<std::string>& names);

  const Json* find(std::string_view name) const;
  const Json& at(std::string_view name) const;

  /// Text, or a number as it was written.
  std::string id(std::string_view name) const { return id_from(at(name), name); }
  static std::string id_from(const Json& value, std::string_view name);

  std::optional<std::int64_t> integer(std::string_view name, std::int64_t least, std::int64_t most) const;

  /// A fraction of a second is dropped.
  std::optional<Time> time(std::string_view name, Time latest) const;

  [[noreturn]] static void refuse(std::string_view name, std::string_view complaint);

 private:
  std::map<std::string, const Json*, std::less<>> values_;
};

}  // namespace pricefeed::api
