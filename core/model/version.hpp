#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "model/offer.hpp"
#include "model/report.hpp"

namespace pricefeed {

using VersionId = std::int64_t;  ///< Zero is no version.
using Position = std::int64_t;   ///< A commit's place in the change stream.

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

/// Keeps a version offline while it has a price that is far from the other shops' prices for its product.
struct MarketHold {
  Prices prices = Prices::none;
  Time since{};
  bool was_online = false;  ///< The version was online until then, and had no product or another.
  std::optional<Time> lifted_at{};

  bool covers(const Offer& offer, Time time) const {
    return prices != (is_on_sale(offer, time) ? Prices::plain : Prices::sale) &&
           (!was_online || since <= time) && time < lifted_at.value_or(never);
  }
};

/// The lowest price of the 30 days before each of a version's prices began. 0 means that there was none, or
/// that it is not known.
struct PriorPrices {
  Money at_commit{};
  std::optional<Money> in_sale{};  ///< These two are set when the sale starts or ends after the commit.
  std::optional<Money> after_sale{};

  /// When `at_commit` was last online. It is set only if the price began with this version, and spares the
  /// next one a look further back.
  std::optional<Time> last_seen{};

  std::optional<Money> at(const Offer& offer, Time time) const {
    const bool has_sale_ended = offer.sale && offer.sale->end.value_or(never) <= time;
    const Money prior = (has_sale_ended            ? after_sale
                         : is_on_sale(offer, time) ? in_sale
                                                   : std::nullopt)
                            .value_or(at_commit);
    return prior.e4 > 0 ? std::optional(prior) : std::nullopt;
  }
};

/// The texts that a version shares with the one before it, unless one of them differs.
inline constexpr std::array shared_texts{&Offer::gtin,     &Offer::mpn,         &Offer::brand,
                                         &Offer::title,    &Offer::url,         &Offer::image,
                                         &Offer::category, &Offer::description, &Offer::extra};

/// A record as it was from one import until the next that changed it.
struct Version {
  VersionId id = 0;
  VersionId previous = 0;
  std::int64_t number = 1;
  bool deleted = false;
  std::optional<PriceHold> hold{};
  Offer offer{};  ///< Only its id, if it is deleted.
  std::optional<MarketHold> market_hold{};
  VersionId texts_in = 0;  ///< The earlier version whose row has its texts, if its own has not.
  PriorPrices prior{};
  VersionId article_since =
      0;  ///< The versions before this one had another GTIN, and so were another article.

  VersionId row_with_texts() const { return texts_in != 0 ? texts_in : id; }
  bool is_withheld_at(Time time) const { return has_absurd_change_at(time) || is_implausible_at(time); }
  bool has_absurd_change_at(Time time) const {
    return hold && (!hold->is_for_sale || is_on_sale(offer, time));
  }
  bool is_implausible_at(Time time) const { return market_hold && market_hold->covers(offer, time); }
  bool has_open_market_hold() const { return market_hold && !market_hold->lifted_at; }
};

/// The commit that made some versions current.
struct Commit {
  RunId run = 0;  ///< A feed of free-form records has no runs.
  Time time;
  Time stamp;             ///< The time that the sender gave, or else that of the commit.
  Position position = 0;  ///< The store fills this in.
  bool is_rolled_back = false;
};

}  // namespace pricefeed
