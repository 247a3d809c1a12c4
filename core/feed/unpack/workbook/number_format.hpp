#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pricefeed {

/// What a cell's format says about its number. The rest of a format is only looks.
struct NumberFormat {
  /// Reads one of Excel's format codes, such as `#,##0.00 "€"` or `dd-mm-yyyy`.
  static NumberFormat of_code(std::string_view code);

  /// One of the formats that Excel knows by their number alone.
  static NumberFormat built_in(std::int64_t id);

  /// Works the format out from how a number is shown.
  static NumberFormat shown_as(std::string_view shown, double number);

  /// The number with a decimal point, and without the noise of its binary form.
  std::string write(double number) const;

  bool is_date = false;
  bool is_percentage = false;
  /// How many are shown, if the format says so. A price that a formula gives is meant as it is shown, so the
  /// number is rounded if it has two or more, or a currency.
  std::optional<int> decimals{};
  std::size_t least_digits = 0;     ///< Leading zeros fill a whole number up to so many.
  bool has_local_currency = false;  ///< It shows the currency of whichever computer opens it.
  std::string currency{};
  std::string remark{};  ///< Such as "excl. VAT". It stays with the number, which is then no price.
  std::string label{};   ///< Other text, such as a unit. It counts only in an amount.
};

std::optional<double> parse_double(std::string_view text);

/// The day, with its time unless that is midnight, that Excel stores as that number of days.
std::string date_of_serial(double days, bool counts_from_1904);

/// Takes the time off an ISO date if it is midnight, since a sale that ends on a day includes that day.
std::string_view without_midnight(std::string_view date);

}  // namespace pricefeed
