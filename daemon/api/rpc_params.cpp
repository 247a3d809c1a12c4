#include "api/rpc_params.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "api/rpc.hpp"
#include "read/record.hpp"
#include "text/wording.hpp"

namespace pricefeed::api {

RpcParams::RpcParams(const Json* params, const std::vector<std::string>& names) {
  for (std::size_t at = 0; params != nullptr && at < params->items.size(); ++at) {
    const Json& value = params->items[at];
    std::string name = params->is(Json::Kind::object) ? value.key
                       : at < names.size()            ? names[at]
                                                      : std::to_string(at + 1);
    // The methods differ in what they call a record's id, and each takes both.
    if (std::ranges::count(names, name) == 0 && (name == "prod_id" || name == "product_id")) {
      name = name == "prod_id" ? "product_id" : "prod_id";
    }
    if (std::ranges::count(names, name) == 0) {
      refuse(printable(params->is(Json::Kind::object) ? value.key : name),
             "is unknown. There are: " + listed(names));
    }
    values_[name] = value.is(Json::Kind::null) ? nullptr : &value;
  }
}

void RpcParams::refuse(std::string_view name, std::string_view complaint) {
  throw RpcError(RpcCode::invalid_params, fmt::format("The parameter {} {}.", name, complaint));
}

const Json* RpcParams::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : found->second;
}

const Json& RpcParams::at(std::string_view name) const {
  if (find(name) == nullptr) {
    refuse(name, "is missing");
  }
  return *find(name);
}

std::string RpcParams::id_from(const Json& value, std::string_view name) {
  if (!value.is_text_or_number() || !is_fit_id(value.text)) {
    refuse(name, "must be text or a number, of 1 to 1,000 bytes and without control characters");
  }
  return value.text;
}

std::optional<std::int64_t> RpcParams::integer(std::string_view name, std::int64_t least,
                                               std::int64_t most) const {
  const Json* value = find(name);
  const auto number =
      value != nullptr && value->is(Json::Kind::number) ? parse_integer(value->text) : std::nullopt;
  if (value != nullptr && (number < least || number > most)) {
    refuse(name, fmt::format("must be a whole number from {} to {}", least, grouped(most)));
  }
  return number;
}

std::optional<Time> RpcParams::time(std::string_view name, Time latest) const {
  const Json* value = find(name);
  if (value == nullptr) {
    return std::nullopt;
  }
  const bool is_plain =
      value->is(Json::Kind::number) && value->text.find_first_of("eE-") == std::string::npos;
  const auto seconds = is_plain ? parse_integer(value->text.substr(0, value->text.find('.'))) : std::nullopt;
  if (!seconds || Time(Seconds(*seconds)) > latest) {
    refuse(name, fmt::format("must be seconds since the epoch, and not later than {}", to_iso(latest)));
  }
  return Time(Seconds(*seconds));
}

}  // namespace pricefeed::api
