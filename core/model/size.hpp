#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "model/money.hpp"

namespace pricefeed {

enum class Unit : std::uint8_t { none, kg, l, m, m2, piece };

/// The value of the view's `content_unit`.
std::string_view name_of(Unit unit);
Unit unit_named(std::string_view name);

/// How much of something an article is: an amount, a number of items in a pack, or both.
struct Size {
  static constexpr std::int64_t one = 1'000'000;
  static constexpr std::int64_t most_items = 100'000;

  /// How the text joins the amount and the count.
  enum class Joint : std::uint8_t {
    whole,   ///< The amount is that of the whole pack.
    times,   ///< `6 x 33 cl`: it is that of each item.
    pack,    ///< `33 cl 6-pack`: it probably is.
    pieces,  ///< `10 pieces 52 g`: it could be either.
  };

  std::int64_t amount_e6 = 0;  ///< In millionths of the unit.
  std::int32_t count = 0;      ///< Zero if the text gives none.
  Unit unit = Unit::none;
  Joint joint = Joint::whole;
  bool is_drained = false;  ///< The amount leaves out the liquid in a can.

  bool empty() const { return amount_e6 == 0 && count == 0; }
  bool operator==(const Size&) const = default;

  /// The number of items that the text states; 0 if it states none.
  std::int64_t pieces() const;

  /// True if the amount, shared among the items, gives a usual bottle: 1.98 l among 6 does, and 33 cl does
  /// not.
  bool splits_into_bottles() const;

  /// The whole pack's amount, with the count. It has no amount where that is unclear.
  Size content() const;
};

/// `6 x 330 ml`. The parser reads it back as the same size.
std::string to_string(const Size& size);

/// The amount in its unit, as in `1.98`; empty if there is none.
std::string amount_text(const Size& size);

/// The price of one unit of a content, if it has an amount.
std::optional<Money> unit_price(Money price, const Size& content);

/// What two sizes say about being the same article, from the best to the worst.
enum class SizeFit : std::uint8_t {
  same,
  unknown,  ///< One says nothing that the other could be compared with.
  near,     ///< 90 g and 100 g, which the same article may be called over the years.
  contradictory,
};

SizeFit fit_of(const Size& one, const Size& other);

/// True for `2-pack` beside a text that gives no number, unless the amounts show that they mean the same.
bool differ_in_pieces(const Size& one, const Size& other);

inline bool contradict(const Size& one, const Size& other) {
  return fit_of(one, other) == SizeFit::contradictory;
}

}  // namespace pricefeed
