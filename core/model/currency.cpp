#include "model/currency.hpp"

#include <algorithm>
#include <array>

#include <re2/re2.h>

#include "base/text/text.hpp"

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
    {"₫", "VND"},
    {"₸", "KZT"},
    {"лв", "BGN"},
    {"дин", "RSD"},
    {"sfr", "CHF"},
    {"р", "RUB BYN"},
    {"fr", "CHF XAF XOF XPF"},
    {"¥", "JPY CNY"},
    {"kr", "SEK NOK DKK ISK"},
    {"rs", "INR PKR LKR NPR MUR"},
    {"$", "USD CAD AUD NZD MXN SGD HKD TWD ARS CLP COP UYU"},
});

/// The currencies that shops use beside the euro. Each starts with the code of its country.
constexpr std::string_view national_codes =
    "GBP CHF SEK NOK DKK ISK PLN CZK HUF RON RSD BAM MKD MDL UAH BYN RUB KZT TRY GEL ILS AED SAR EGP MAD TND "
    "ZAR NGN KES INR PKR CNY HKD TWD JPY KRW SGD MYR THB VND IDR PHP AUD NZD USD CAD MXN BRL ARS CLP PEN";

/// The countries and top-level domains that no such code starts with. Domains that are sold to anyone, like
/// .io, are left out.
constexpr auto other_countries = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"EUR", "at be bg cy de ee es fi fr gr hr ie it lt lu lv mt nl pt si sk"},
    {"GBP", "uk"},
    {"RUB", "рф xn--p1ai"},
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

std::string_view currency_of_country(std::string_view country) {
  for (const auto& [code, countries] : other_countries) {
    if (std::ranges::count(split(countries, " "), country) > 0) {
      return code;
    }
  }
  for (const std::string_view code : split(national_codes, " ")) {
    if (ascii_lower(code.substr(0, 2)) == country) {
      return code;
    }
  }
  return "";
}

bool is_common_currency_code(std::string_view code) {
  return code == "EUR" ||
         (code != "PEN" && code != "GEL" && code != "MAD" && !find_code(national_codes, code).empty());
}

std::string currency_sign_in_name(std::string_view name) {
  static const RE2 sign(
      R"((\b[A-Z]{1,2}\$|\p{Sc}|(?i:zł|kč|грн|руб|лв)|\b(?:kr|Ft|lei|TL)\.?$)(?:\PL|$)|\((\pL{1,4}\.?)\))");
  std::string symbol;
  std::string in_brackets;
  RE2::PartialMatch(name, sign, &symbol, &in_brackets);
  // `Price (FR)` is the price in France.
  const bool is_country =
      in_brackets.size() == 2 && in_brackets != "TL" && in_brackets == ascii_upper(in_brackets);
  return !symbol.empty() ? symbol : !is_country && is_currency_sign(in_brackets) ? in_brackets : "";
}

bool is_currency_sign(std::string_view sign) {
  return !codes_for(sign).empty();
}

}  // namespace pricefeed
