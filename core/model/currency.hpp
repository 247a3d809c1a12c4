#pragma once

#include <string_view>

namespace pricefeed {

/// The ISO 4217 code that a code or sign stands for; empty when there is none. A sign that several currencies
/// share, such as `$` or `kr`, is read only as `expected`.
std::string_view currency_of(std::string_view sign, std::string_view expected = "");

/// Of the currencies that share a sign, the most widely used: USD for `$`.
std::string_view usual_currency_of(std::string_view sign);

/// Whether it stands for any currency at all.
bool is_currency_sign(std::string_view sign);

}  // namespace pricefeed
