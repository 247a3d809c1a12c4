#include "model/size.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

namespace pricefeed {
namespace {

using Joint = Size::Joint;

constexpr auto unit_names = std::to_array<std::string_view>({"", "kg", "l", "m", "m2", "piece"});

std::string decimal_text(std::int64_t millionths) {
  std::string text = fmt::format("{}.{:06}", millionths / Size::one, millionths % Size::one);
  text.erase(text.find_last_not_of('0') + 1);
  return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
}

std::string measure_text(std::int64_t amount_e6, Unit unit) {
  // `1.125 g` would be read as thousands, so such an amount stays in the larger unit.
  const bool is_small = amount_e6 < Size::one && amount_e6 % 10 == 0 && (unit == Unit::kg || unit == Unit::l);
  const bool is_plural = unit == Unit::piece && amount_e6 != Size::one;
  return is_small ? fmt::format("{} {}", decimal_text(1000 * amount_e6), unit == Unit::kg ? "g" : "ml")
                  : fmt::format("{} {}", decimal_text(amount_e6), is_plural ? "pieces" : name_of(unit));
}

std::int64_t amount_of_all_items(const Size& size) {
  return size.joint == Joint::whole ? size.amount_e6 : size.amount_e6 * std::max(size.count, 1);
}

/// The least and the most that the whole pack could be. A liquid's amount is that of one bottle, unless the
/// other text has the same number of bottles.
std::array<std::int64_t, 2> readings_of(const Size& size, const Size& other) {
  const bool may_be_whole = (size.joint == Joint::pieces && size.unit != Unit::l) ||
                            (size.joint != Joint::times && size.count == other.count);
  return {may_be_whole ? size.amount_e6 : amount_of_all_items(size), amount_of_all_items(size)};
}

double ratio_of(std::int64_t one, std::int64_t other) {
  return static_cast<double>(std::max(one, other)) / static_cast<double>(std::min(one, other));
}

SizeFit fit_of_ratio(double ratio, double contradictory_from) {
  constexpr double rounding = 1.03;  // 12 oz are called 340 g.
  return ratio <= rounding            ? SizeFit::same
         : ratio < contradictory_from ? SizeFit::near
                                      : SizeFit::contradictory;
}

}  // namespace

std::string_view name_of(Unit unit) {
  return unit_names.at(static_cast<std::size_t>(unit));
}

Unit unit_named(std::string_view name) {
  const auto* found = std::ranges::find(unit_names, name);
  return found == unit_names.end() ? Unit::none : static_cast<Unit>(found - unit_names.begin());
}

std::int64_t Size::pieces() const {
  return unit == Unit::piece ? amount_of_all_items(*this) / one : count;
}

bool Size::splits_into_bottles() const {
  constexpr std::int64_t centilitre = one / 100;
  return unit == Unit::l && count > 1 && amount_e6 >= 10 * centilitre * count &&
         amount_e6 % (centilitre * count) == 0;
}

Size Size::content() const {
  const bool is_of_one_bottle = joint == Joint::pack && unit == Unit::l && !splits_into_bottles();
  const bool is_clear = !is_drained && (count <= 1 || joint <= Joint::times || is_of_one_bottle);
  const std::int32_t packed = joint == Joint::pieces ? 0 : count;
  return is_clear && amount_e6 > 0 ? Size{amount_of_all_items(*this), packed, unit} : Size{0, packed};
}

std::string to_string(const Size& size) {
  if (size.amount_e6 == 0) {
    return size.count > 0 ? fmt::format("{}-pack", size.count) : "";
  }
  const bool splits = size.joint == Joint::whole && size.count > 1 && size.amount_e6 % size.count == 0;
  const std::string measure = measure_text(splits ? size.amount_e6 / size.count : size.amount_e6, size.unit);
  const std::string text = splits || size.joint == Joint::times ? fmt::format("{} x {}", size.count, measure)
                           : size.joint == Joint::pack   ? fmt::format("{} {}-pack", measure, size.count)
                           : size.joint == Joint::pieces ? fmt::format("{} {} pieces", measure, size.count)
                                                         : measure;
  return size.is_drained ? text + " drained" : text;
}

std::string amount_text(const Size& size) {
  return size.amount_e6 > 0 ? decimal_text(size.amount_e6) : "";
}

// The views do the same sum.
std::optional<Money> unit_price(Money price, const Size& content) {
  return content.amount_e6 > 0 && price.e4 > 0
             ? std::optional(Money{std::llround(std::min(
                   static_cast<double>(price.e4) * 1e6 / static_cast<double>(content.amount_e6), 1e18))})
             : std::nullopt;
}

SizeFit fit_of(const Size& one, const Size& other) {
  constexpr double plainly_more = 1.5;
  constexpr double beyond_brine_or_density =
      2.5;  // A can may be half liquid, and a litre of ice cream is 500 g.
  const auto is_bulk = [](const Size& size) { return size.unit == Unit::kg || size.unit == Unit::l; };
  const bool are_measured = one.amount_e6 > 0 && other.amount_e6 > 0 && one.unit != Unit::piece &&
                            (one.unit == other.unit || (is_bulk(one) && is_bulk(other)));
  const bool are_counted = one.pieces() > 0 && other.pieces() > 0;
  const SizeFit by_count = !are_counted ? SizeFit::unknown
                           : one.count > 0 && one.count == other.count && one.unit != other.unit
                               ? SizeFit::same
                               : fit_of_ratio(ratio_of(one.pieces(), other.pieces()), plainly_more);
  if (!are_measured) {
    return by_count;
  }
  double ratio = HUGE_VAL;
  for (const std::int64_t amount : readings_of(one, other)) {
    for (const std::int64_t others : readings_of(other, one)) {
      ratio = std::min(ratio, ratio_of(amount, others));
    }
  }
  const bool are_alike = one.unit == other.unit && one.is_drained == other.is_drained;
  const SizeFit by_amount = fit_of_ratio(ratio, are_alike ? plainly_more : beyond_brine_or_density);
  return one.count > 1 && other.count > 1 ? std::max(by_amount, by_count) : by_amount;
}

bool differ_in_pieces(const Size& one, const Size& other) {
  return std::max<std::int64_t>(one.pieces(), 1) != std::max<std::int64_t>(other.pieces(), 1) &&
         fit_of(one, other) != SizeFit::same;
}

}  // namespace pricefeed
