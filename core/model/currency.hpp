#pragma once

#include <string>
#include <string_view>

namespace pricefeed {

/// The ISO 4217 code that a code or sign stands for; empty when there is none. A sign that several currencies
/// share, such as `$` or `kr`, is read only as `expected`.
std::string_view currency_of(std::string_view sign, std::string_view expected = "");

/// Of the currencies that share a sign, the most widely used: USD for `$`.
std::string_view usual_currency_of(std::string_view sign);

/// The currency of a country, given by its code or top-level domain in lower case; empty if it is not known.
std::string_view currency_of_country(std::string_view country);

/// Many codes are also words, such as ALL and TOP. This is true only for the codes that shops do use.
bool is_common_currency_code(std::string_view code);

/// The `€` of a column named `Preis €`, or the `kr` of `Pris (kr)`; empty if the name has no sign. A symbol
/// may be of an unknown currency.
std::string currency_sign_in_name(std::string_view name);

/// Whether it stands for any currency at all.
bool is_currency_sign(std::string_view sign);

inline bool is_currency_or_empty(std::string_view sign) {
  return sign.empty() || is_currency_sign(sign);
}

}  // namespace pricefeed
