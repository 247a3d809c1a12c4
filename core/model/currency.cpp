#include "model/currency.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "text/text.hpp"

namespace pricefeed {
namespace {

constexpr std::string_view iso_codes =
    "EUR USD GBP AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP "
    "BYN BZD CAD CDF CHF CLP CNY COP CRC CUP CVE CZK DJF DKK DOP DZD EGP ERN ETB FJD FKP GEL GHS GIP GMD GNF "
    "GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD KYD KZT LAK "
    "LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN NIO NOK NPR NZD OMR "
    "PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP SLE SOS SRD SSP STN SVC SYP "
    "SZL THB TJS TMT TND TOP TRY TTD TWD TZS UAH UGX UYU UZS VED VES VND VUV WST XAF XCD XCG XOF XPF YER ZAR "
    "ZMW ZWG";

struct Sign {
  std::string_view sign;  ///< Folded, and without a closing point.
  std::string_view codes;
};

constexpr auto currency_signs = std::to_array<Sign>({
    {"€", "EUR"},
    {"euro", "EUR"},
    {"£", "GBP"},
    {"zł", "PLN"},
    {"kč", "CZK"},
    {"ft", "HUF"},
    {"lei", "RON"},
    {"rur", "RUB"},
    {"₽", "RUB"},
    {"руб", "RUB"},
    {"₴", "UAH"},
    {"грн", "UAH"},
    {"₺", "TRY"},
    {"tl", "TRY"},
    {"₹", "INR"},
    {"r$", "BRL"},
    {"us$", "USD"},
    {"₩", "KRW"},
    {"₪", "ILS"},
    {"฿", "THB"},
    {"fr", "CHF XAF XOF XPF"},
    {"¥", "JPY CNY"},
    {"kr", "SEK NOK DKK ISK"},
    {"rs", "INR PKR LKR NPR MUR"},
    {"$", "USD CAD AUD NZD MXN SGD HKD TWD ARS CLP COP UYU"},
});

std::string_view find_code(std::string_view codes, std::string_view code) {
  for (std::size_t at = 0; at < codes.size(); at += 4) {
    if (codes.substr(at, 3) == code) {
      return codes.substr(at, 3);
    }
  }
  return "";
}

/// The codes that it may stand for, separated by spaces.
std::string_view codes_for(std::string_view sign) {
  if (const auto code = find_code(iso_codes, ascii_upper(sign)); !code.empty()) {
    return code;
  }
  // Folding drops hyphens, and a minus must not pass for part of a sign.
  if (sign.find('-') != std::string_view::npos || sign.find("−") != std::string_view::npos ||
      sign.find("–") != std::string_view::npos) {
    return "";
  }
  const std::string key = folded(sign.ends_with('.') ? sign.substr(0, sign.size() - 1) : sign);
  const auto* found = std::ranges::find(currency_signs, key, &Sign::sign);
  return found == currency_signs.end() ? "" : found->codes;
}

}  // namespace

std::string_view currency_of(std::string_view sign, std::string_view expected) {
  const std::string_view codes = codes_for(sign);
  return codes.size() == 3 ? codes : find_code(codes, expected);
}

std::string_view usual_currency_of(std::string_view sign) {
  return codes_for(sign).substr(0, 3);
}

bool is_currency_sign(std::string_view sign) {
  return !codes_for(sign).empty();
}

}  // namespace pricefeed
