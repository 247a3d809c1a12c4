#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "model/offer.hpp"

namespace pricefeed {

/// Some of an offer's two prices. The numbers are stored, and are bits.
enum class Prices : std::uint8_t { none = 0, plain = 1, sale = 2, both = 3 };

constexpr Prices prices_of(bool plain, bool sale) {
  return static_cast<Prices>((plain ? 1 : 0) + (sale ? 2 : 0));
}
constexpr Prices operator&(Prices one, Prices other) {
  return static_cast<Prices>(static_cast<int>(one) & static_cast<int>(other));
}
constexpr Prices operator|(Prices one, Prices other) {
  return static_cast<Prices>(static_cast<int>(one) | static_cast<int>(other));
}
constexpr Prices operator~(Prices prices) {
  return static_cast<Prices>(static_cast<int>(prices) ^ 3);
}

constexpr bool any(Prices prices) {
  return prices != Prices::none;
}

/// An ISO 4217 code, or none.
class Currency {
 public:
  Currency() = default;
  Currency(std::string_view code) { code.copy(letters_.data(), letters_.size()); }

  std::string_view code() const { return {letters_.data(), letters_[0] != 0 ? letters_.size() : 0}; }
  bool operator==(const Currency&) const = default;

 private:
  std::array<char, 3> letters_{};
};

/// Prices are comparable when they have the same basis, which is their currency and their condition.
using PriceBasis = std::uint32_t;

/// A moment in half the room, for what is kept of millions of offers. From the year 2106 on it is `never`.
class ShortTime {
 public:
  ShortTime(Time time = {})
      : seconds_(static_cast<std::uint32_t>(
            std::clamp<std::int64_t>(time.time_since_epoch().count(), 0, UINT32_MAX))) {}

  Time get() const { return seconds_ == UINT32_MAX ? never : Time(Seconds(seconds_)); }
  bool operator==(const ShortTime&) const = default;

 private:
  std::uint32_t seconds_;
};

/// What an offer asks, and when. It is all that the price rules and the history need of it.
struct Terms {
  Money price{};
  Money sale_price{};  ///< 0 if it has no sale.
  ShortTime sale_start{};
  ShortTime sale_end{never};
  PriceBasis basis = 0;
  Currency currency{};

  /// Offers of a lower rank make a product's lowest price before those of a higher one: new before used, and
  /// any that is available before any that is sold out.
  std::uint8_t rank = 0;

  static Terms of(const Offer& offer) {
    const Sale sale = offer.sale.value_or(Sale{});
    const std::string_view condition = offer.condition.empty() ? std::string_view("new") : offer.condition;
    return {offer.price,
            sale.price,
            sale.start.value_or(Time{}),
            sale.end.value_or(never),
            static_cast<PriceBasis>(hash_of(offer.currency, hash_of(condition))),
            Currency(offer.currency),
            static_cast<std::uint8_t>((is_sold_out(offer) ? 2 : 0) + (condition == "new" ? 0 : 1))};
  }

  /// The one price that holds at that time.
  Prices applying_at(Time time) const {
    return sale_price.e4 > 0 && sale_start.get() <= time && time < sale_end.get() ? Prices::sale
                                                                                  : Prices::plain;
  }
  Money at(Time time) const { return amount(applying_at(time)); }
  Money amount(Prices one) const { return one == Prices::sale ? sale_price : price; }

  /// The prices that will hold at some time from `now` on.
  Prices asked_from(Time now) const {
    return prices_of(applying_at(now) == Prices::plain || sale_end.get() != never,
                     sale_price.e4 > 0 && now < sale_end.get());
  }

  Money lowest_from(Time now) const { return any(asked_from(now) & Prices::sale) ? sale_price : price; }

  /// The amount by which some of its prices are shown to people: the one that holds now, or else the other.
  Money amount_among(Prices some, Time now) const { return some == Prices::both ? at(now) : amount(some); }

  /// Those of `among` whose amount passes the test.
  template <class Test>
  Prices where(Prices among, const Test& passes) const {
    return prices_of(any(among & Prices::plain) && passes(price),
                     any(among & Prices::sale) && passes(sale_price));
  }

  bool asks_the_same_as(const Terms& other) const {
    return price == other.price && sale_price == other.sale_price && basis == other.basis;
  }
};

}  // namespace pricefeed
