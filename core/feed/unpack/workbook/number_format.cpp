#include "feed/unpack/workbook/number_format.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <cctz/time_zone.h>
#include <fmt/format.h>
#include <re2/re2.h>

#include "base/language/field_name.hpp"
#include "base/text/text.hpp"
#include "model/currency.hpp"

namespace pricefeed {

namespace {

/// Spreadsheets keep fifteen digits.
std::string in_fifteen_digits(double number) {
  const std::string text = fmt::format("{:.15g}", number);
  return text.find('e') == std::string::npos ? text
                                             : fmt::format("{:.{}f}", number, std::abs(number) < 1 ? 10 : 0);
}

std::string rounded(double number, int decimals) {
  const double scale = std::pow(10, decimals);
  return in_fifteen_digits(std::round(parse_double(in_fifteen_digits(number * scale)).value_or(0)) / scale);
}

std::string currency_in(std::string_view text) {
  text = text.substr(text.starts_with(",-") || text.starts_with(".-") ? 2 : 0);
  const auto words = split(text, " /");
  const auto sign = std::ranges::find_if(words, is_currency_sign);
  return std::string(is_currency_sign(trim(text)) ? trim(text) : sign != words.end() ? *sign : "");
}

/// The text, if it says that the amount is not what one piece costs, as "excl. VAT" and "per 100" do.
std::string remark_in(std::string_view text) {
  static const RE2 without(
      R"((?i)\b(ex|exc|excl\w*|exkl\w*|zzgl|net|netto|ht|htva|bez|ohne|plus)\b|\+ *\pL|\b1[.,]?000?\b)");
  return std::string(RE2::PartialMatch(text, without) ? trim(shortened(text, 100)) : "");
}

/// Sorts the text beside a number into its currency, remark or label.
NumberFormat with_text(NumberFormat format, std::string_view text) {
  static const RE2 meaningful(R"(\pL|\p{Sc})");
  format.currency = currency_in(text);
  format.remark = remark_in(text);
  if (format.currency.empty() && format.remark.empty() && RE2::PartialMatch(text, meaningful) &&
      !FieldName(text).suggests(Hint::gross)) {
    format.label = trim(shortened(text, 100));
  }
  return format;
}

/// The sign in a tag such as `[$kr.-406]` or `[$kr-da-DK]`. Where currencies share the sign, the locale says
/// which one is meant.
std::string sign_in_tag(std::string_view tag) {
  constexpr auto locales = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"404", "TWD"},  {"406", "DKK"},  {"409", "USD"},  {"40f", "ISK"},  {"411", "JPY"},  {"414", "NOK"},
       {"419", "RUB"},  {"41d", "SEK"},  {"420", "PKR"},  {"423", "BYN"},  {"439", "INR"},  {"804", "CNY"},
       {"807", "CHF"},  {"80a", "MXN"},  {"810", "CHF"},  {"814", "NOK"},  {"c04", "HKD"},  {"c09", "AUD"},
       {"c0c", "CAD"},  {"1004", "SGD"}, {"1009", "CAD"}, {"100c", "CHF"}, {"1409", "NZD"}, {"240a", "COP"},
       {"2c0a", "ARS"}, {"340a", "CLP"}, {"380a", "UYU"}, {"4009", "INR"}, {"4809", "SGD"}});
  const std::string_view sign = tag.substr(0, tag.find('-'));
  std::string locale = ascii_lower(tag.substr(tag.rfind('-') + 1));
  locale.erase(0, locale.find_first_not_of('0'));
  const auto* numbered = std::ranges::find(locales, locale, [](const auto& entry) { return entry.first; });
  const std::string_view code =
      currency_of(sign, numbered != locales.end() ? numbered->second : currency_of_country(locale));
  return std::string(currency_of(sign).empty() && !code.empty() ? code : sign);
}

/// Takes the start of a format code, up to and including `closer`, and returns what stands between.
std::string_view take_enclosed(std::string_view& code, char closer) {
  const std::string_view inner = code.substr(1, code.find(closer, 1) - 1);
  code.remove_prefix(std::min(code.size(), inner.size() + 2));
  return inner;
}

/// Splits the section of a format code for positive numbers into its symbols and the text that it shows as it
/// is.
std::pair<std::string, std::string> symbols_and_text(std::string_view code) {
  std::string symbols;
  std::string text;
  while (!code.empty() && code.front() != ';') {
    const char first = code.front();
    if (first == '"') {
      text += take_enclosed(code, '"');
    } else if (first == '[') {  // A colour, a condition, or a currency with its locale: [$€-413].
      const std::string_view inner = take_enclosed(code, ']');
      text += inner.starts_with('$') ? sign_in_tag(inner.substr(1)) : "";
    } else {
      const bool is_pair = (first == '\\' || first == '_' || first == '*') && code.size() > 1;
      code.remove_prefix(is_pair ? 1 : 0);
      const std::string_view character = code.substr(0, first_character(code).size);
      (is_pair || character.size() > 1 || first == '$' ? text : symbols) +=
          is_pair && first != '\\' ? "" : character;
      code.remove_prefix(character.size());
    }
  }
  return {ascii_lower(symbols), text};
}

}  // namespace

std::optional<double> parse_double(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && std::isfinite(number) ? std::optional(number)
                                                                            : std::nullopt;
}

NumberFormat NumberFormat::of_code(std::string_view code) {
  const auto [symbols, text] = symbols_and_text(code);
  const std::string_view whole = std::string_view(symbols).substr(0, symbols.find('.'));
  const std::string_view fraction = std::string_view(symbols).substr(whole.size());
  const bool is_scientific = symbols.find("e+") != std::string::npos;
  const auto digits = std::ranges::count(fraction, '0') + std::ranges::count(fraction, '#');
  const bool has_fixed_digits =
      !is_scientific && digits <= 10 && symbols.find_first_of("0#") != std::string::npos;
  const auto zeros = static_cast<std::size_t>(std::ranges::count(whole, '0'));
  return with_text(
      {.is_date = symbols.find_first_of("dmyhs") != std::string::npos &&
                  whole.find_first_of("0#") == std::string_view::npos && symbols != "standard",
       .is_percentage = symbols.find('%') != std::string::npos,
       .decimals = has_fixed_digits ? std::optional(static_cast<int>(digits)) : std::nullopt,
       .least_digits = fraction.empty() && !is_scientific ? std::min<std::size_t>(zeros, 30) : 0},
      text);
}

NumberFormat NumberFormat::built_in(std::int64_t id) {
  const auto is_within = [&](std::int64_t first, std::int64_t last) { return id >= first && id <= last; };
  return {.is_date = is_within(14, 22) || is_within(27, 36) || is_within(45, 47) || is_within(50, 58),
          .is_percentage = is_within(9, 10),
          .decimals = id == 2 || id == 4 || is_within(7, 8) || is_within(39, 40) || is_within(43, 44)
                          ? std::optional(2)
                      : is_within(5, 6) || id == 42 ? std::optional(0)
                                                    : std::nullopt,
          .has_local_currency = is_within(5, 8) || id == 42 || id == 44};
}

NumberFormat NumberFormat::shown_as(std::string_view shown, double number) {
  constexpr std::string_view digits = "0123456789";
  const std::size_t first = std::min(shown.find_first_of(digits), shown.size());
  const std::string_view written = shown.substr(first, shown.find_last_of(digits) + 1 - first);
  const std::size_t mark = written.find_last_not_of(digits);
  NumberFormat format =
      with_text({}, fmt::format("{} {}", shown.substr(0, first), shown.substr(first + written.size())));
  if (mark == std::string_view::npos) {
    format.least_digits = written.starts_with('0') ? std::min<std::size_t>(written.size(), 30) : 0;
  }
  // The last mark groups thousands, unless all the digits together are the number at so many decimals.
  std::string all(written);
  std::erase_if(all, [](char c) { return !is_digit(c); });
  const bool may_have_fraction =
      mark != std::string_view::npos && (written[mark] == '.' || written[mark] == ',');
  for (const int places : {0, may_have_fraction ? static_cast<int>(written.size() - mark - 1) : 0}) {
    if (places <= 4 &&
        std::abs(parse_double(all).value_or(-1) - std::abs(number) * std::pow(10, places)) <= 0.51) {
      format.decimals = places;
    }
  }
  return format;
}

std::string NumberFormat::write(double number) const {
  if (is_percentage) {
    return in_fifteen_digits(100 * number) + "%";
  }
  const bool is_rounded = decimals && (decimals >= 2 || has_local_currency || !currency.empty());
  std::string text =
      is_rounded && std::abs(number) < 1e12 ? rounded(number, *decimals) : in_fifteen_digits(number);
  if (text.size() < least_digits && std::ranges::all_of(text, is_digit)) {
    text.insert(0, least_digits - text.size(), '0');
  }
  return !remark.empty() ? text + " " + remark : currency.empty() ? text : currency + " " + text;
}

std::string date_of_serial(double days, bool counts_from_1904) {
  const cctz::civil_second epoch =
      counts_from_1904 ? cctz::civil_day(1904, 1, 1) : cctz::civil_day(1899, 12, 30);
  const std::int64_t seconds = std::llround(std::clamp(days, 0.0, 2'958'465.0) * 86'400);
  const cctz::time_zone utc = cctz::utc_time_zone();
  return cctz::format(seconds % 86'400 == 0 ? "%Y-%m-%d" : "%Y-%m-%d %H:%M:%S",
                      cctz::convert(epoch + seconds, utc), utc);
}

std::string_view without_midnight(std::string_view date) {
  const std::size_t time = date.find('T');
  return time != std::string_view::npos && date.find_first_not_of("T0:.Z", time) == std::string_view::npos
             ? date.substr(0, time)
             : date;
}

}  // namespace pricefeed
