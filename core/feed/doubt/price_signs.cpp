#include "feed/doubt/price_signs.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/mapping/amount.hpp"
#include "model/currency.hpp"

namespace pricefeed {
namespace {

/// The standard and reduced rates in and around Europe, the most common first.
constexpr std::array vat_rates{21., 19., 20., 23., 22., 25., 24., 27., 18., 17., 25.5, 8.1,
                               16., 15., 14., 13., 12., 10., 9.,  8.,  7.,  6.,  5.5,  5.};
constexpr std::size_t standard_rates = 12;
constexpr std::int64_t cent = Money::unit / 100;

bool ends_like_a_price(double e4) {
  constexpr std::array endings{0, 49, 50, 90, 95, 99};
  return std::ranges::count(endings, std::llround(e4 / cent) % 100) > 0;
}

/// Below so many hundredths of that currency, hardly anything is sold. Shop systems count in hundredths even
/// where no coin is so small.
std::int64_t least_usual_price(std::string_view currency) {
  constexpr auto floors = std::to_array<std::pair<std::string_view, std::int64_t>>({
      {"EUR USD GBP CHF CAD AUD NZD SGD BGN BAM AZN", 100},
      {"PLN RON BRL ILS AED SAR QAR MYR PEN GEL BYN TND", 500},
      {"SEK NOK DKK CNY HKD MAD", 2000},
      {"RUB INR RSD MKD PHP JPY ISK KES ALL BDT DZD NPR", 20'000},
      {"HUF KZT PKR AMD LKR CRC", 80'000},
      {"KRW CLP ARS NGN IQD TZS UGX MNT MMK", 300'000},
      {"COP PYG KHR", 1'000'000},
      {"IDR VND UZS IRR LAK LBP", 4'000'000},
  });
  const auto* found = std::ranges::find_if(
      floors, [&](const auto& floor) { return floor.first.find(currency) != std::string_view::npos; });
  return found == floors.end() ? 5000 : found->second;
}

/// Whether `gross` exceeds `net` by a VAT rate that a country has.
bool differ_by_vat(Money net, Money gross) {
  // Either may have been rounded: to cents, or to whole units where prices are high.
  const bool is_rounded =
      net.e4 >= 100 * Money::unit && (gross.e4 % Money::unit == 0 || net.e4 % Money::unit == 0);
  const double tolerance = is_rounded ? 0.65 * Money::unit : 1.2 * cent;
  return gross > net && 10 * gross.e4 <= 13 * net.e4 && std::ranges::any_of(vat_rates, [&](double rate) {
           return std::abs(static_cast<double>(net.e4) * (1 + rate / 100) - static_cast<double>(gross.e4)) <=
                  tolerance;
         });
}

}  // namespace

bool is_vat_rate(std::string_view text) {
  const std::int64_t e4 = parse_amount(text).value_or(Amount{}).value.e4;
  return std::ranges::any_of(vat_rates, [&](double rate) {
    return std::llround(rate * Money::unit) == e4 || std::llround(rate * cent) == e4;
  });
}

std::optional<Money> amount_near(std::string_view text, Money near) {
  const auto amount = text.size() <= 24 ? parse_amount(text) : std::nullopt;
  const auto is_sign = [](std::string_view sign) {
    return sign.empty() || (sign.size() <= 6 && is_currency_sign(sign));
  };
  if (!amount || !is_sign(amount->before) || !is_sign(amount->after)) {
    return std::nullopt;
  }
  return 30 * amount->value.e4 < near.e4 ? amount->read_with(0) : amount->value;
}

bool PriceComparison::add(std::string_view text, const Offer& offer) {
  const Money price = offer.price;
  const auto amount = amount_near(text, price);
  if (!amount || amount->e4 == 0) {
    return amount.has_value();
  }
  if (amount == price || amount == offer.regular_price || (offer.sale && amount == offer.sale->price) ||
      amount->e4 == 100 * price.e4) {
    ++same;
    return true;
  }
  const auto count = [](std::int64_t& counter, bool holds) { counter += holds ? 1 : 0; };
  count(reduced, amount < price && 10 * amount->e4 >= 3 * price.e4);
  count(marked_up, amount > price && amount->e4 <= 4 * price.e4);
  count(with_vat, differ_by_vat(price, *amount));
  count(without_vat, differ_by_vat(*amount, price));
  // A rate of 21 beside a price of 100 is no amount of VAT.
  count(vat_on_top, price.e4 != 100 * Money::unit && differ_by_vat(price, {price.e4 + amount->e4}));
  count(hundredths, 100 * amount->e4 == price.e4);
  count(like_money, text.size() > 3 && (!is_digit(text.front()) || !is_digit(text.back()) ||
                                        !is_digit(text[text.size() - 3])));
  count(like_shop_price, amount->e4 % Money::unit != 0 && amount->e4 % Money::unit != 50 * cent &&
                             ends_like_a_price(static_cast<double>(amount->e4)));
  count(prices, std::exchange(last_price, price) != price);
  if (++different <= 3) {
    examples += fmt::format("{}{} beside {} for {}", different > 1 ? ", " : "", printable(text),
                            to_string(price), printable(offer.id, 40));
  }
  return true;
}

void PriceSample::add(std::string_view text, Money price) {
  has_fraction_or_sign_ = has_fraction_or_sign_ || parse_integer(text) != price.e4 / Money::unit;
  if (first_.size() < most_) {
    first_.try_emplace(price, shortened(text, 24));
  }
}

bool PriceSample::look_like_cents(std::string_view currency, bool is_json) const {
  const std::int64_t floor = least_usual_price(currency) * Money::unit;
  const auto at_least = [&](std::int64_t e4) {
    return std::distance(first_.lower_bound(Money{e4}), first_.end());
  };
  const bool is_telling = first_.size() >= 3 || (is_json && at_least(10 * floor) > 0 &&
                                                 std::ranges::all_of(first_, [](const auto& price) {
                                                   return price.first.e4 / Money::unit % 100 >= 90;
                                                 }));
  const auto count = std::ssize(first_);
  const bool are_high = is_telling && 4 * at_least(floor) >= 3 * count && 2 * at_least(5 * floor) >= count;
  // A grocer's 119 and 249 are not high, but end as cents do.
  const auto end_in_5_or_9 = std::ranges::count_if(first_, [](const auto& price) {
    const std::int64_t last_digit = price.first.e4 / Money::unit % 10;
    return last_digit == 5 || last_digit == 9;
  });
  const bool end_like_cents =
      count >= 4 && 3 * at_least(floor) >= 2 * count && 5 * end_in_5_or_9 >= 4 * count;
  return !has_fraction_or_sign_ && (are_high || end_like_cents);
}

std::optional<double> PriceSample::vat_rate_that_rounds() const {
  const auto round_with = [&](double rate) {
    return std::ranges::count_if(first_, [&](const auto& price) {
      // A net price in cents can be half a cent off.
      const double gross = static_cast<double>(price.first.e4) * (1 + rate / 100);
      return ends_like_a_price(gross - 0.15 * cent) || ends_like_a_price(gross + 0.15 * cent);
    });
  };
  const auto count = std::ssize(first_);
  if (count < 5 || 10 * round_with(0) > 3 * count) {
    return std::nullopt;
  }
  const double best =
      *std::ranges::max_element(vat_rates.begin(), vat_rates.begin() + standard_rates, {}, round_with);
  return 4 * round_with(best) >= 3 * count ? std::optional(best) : std::nullopt;
}

std::string PriceSample::examples() const {
  std::vector<std::string> texts;
  for (auto price = first_.begin(); price != first_.end() && texts.size() < 3; ++price) {
    texts.push_back(printable(price->second));
  }
  return listed(texts);
}

}  // namespace pricefeed
