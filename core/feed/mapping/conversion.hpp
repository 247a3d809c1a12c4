#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <cctz/time_zone.h>

#include "feed/mapping/dates.hpp"
#include "feed/mapping/language.hpp"

// What the mapping language does to one value. Each gives nothing for a value that does not fit.
namespace pricefeed {

/// For the types `int`, `bool`, `date` and `datetime`: the value in its one standard form.
std::optional<std::string> standard_form(std::string_view text, const FieldRule& rule,
                                         const cctz::time_zone& zone,
                                         const std::function<DateOrders()>& orders_of_column = nullptr);

std::optional<Money> multiplied(Money money, const Factor& factor);

/// A number as JSON or TOML writes it, in a form whose decimal mark cannot be mistaken.
std::string unmistakable(std::string_view number);

}  // namespace pricefeed
