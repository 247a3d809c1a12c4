#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "model/money.hpp"
#include "model/offer.hpp"

namespace pricefeed {

/// Whether the text is a VAT rate that a country has, as `21` and `0.21` are.
bool is_vat_rate(std::string_view text);

/// The amount in a text that has nothing else but a currency. Of two readings, it takes the one nearer to
/// `near`.
std::optional<Money> amount_near(std::string_view text, Money near);

/// How the amounts in a field stand to the prices of the same records.
struct PriceComparison {
  std::int64_t same = 0;       ///< As the price, the sale price or the former price.
  std::int64_t different = 0;  ///< All that follow are among these.
  std::int64_t reduced = 0;    ///< From 30% of the price up to the price.
  std::int64_t marked_up = 0;  ///< Up to four times the price.
  std::int64_t with_vat = 0;
  std::int64_t without_vat = 0;
  std::int64_t vat_on_top = 0;       ///< The VAT that would be added to the price.
  std::int64_t hundredths = 0;       ///< The price divided by 100.
  std::int64_t like_money = 0;       ///< With two decimals or a currency.
  std::int64_t like_shop_price = 0;  ///< Ending as 19.95 and 4.99 do.
  std::int64_t prices = 0;           ///< How often the price changed from one of these records to the next.
  Money last_price{};
  std::string examples{};  ///< "12.10 beside 10.00 for A1"

  /// Compares one value with its offer's price. Returns false for text that is no amount.
  bool add(std::string_view text, const Offer& offer);

  bool is_usual(std::int64_t count) const { return different > 0 && 5 * count >= 4 * different; }
};

/// What a feed's prices show by themselves.
class PriceSample {
 public:
  explicit PriceSample(std::size_t most = 200) : most_(most) {}
  void add(std::string_view text, Money price);

  /// Whether they are all whole numbers, and higher than is usual in that currency. JSON often has cents, so
  /// there one price is enough.
  bool look_like_cents(std::string_view currency, bool is_json) const;

  /// The VAT rate that turns most of these odd amounts into such prices as shops ask, like 19.95.
  std::optional<double> vat_rate_that_rounds() const;

  /// The first few, as they were written.
  std::string examples() const;

 private:
  std::size_t most_;
  std::map<Money, std::string> first_;  ///< The first different ones.
  bool has_fraction_or_sign_ = false;
};

}  // namespace pricefeed
