#pragma once

#include <stop_token>
#include <string>
#include <vector>

#include "store/store.hpp"

namespace pricefeed {

/// What most likely made a price so different from the expected one.
struct LikelyCause {
  /// Stable: "decimal_mark", "cents", "accessory", "other_article", "other_size" or "multipack".
  std::string code = "unknown";
  std::string words{};  ///< A sentence; empty when the cause is unknown.
};

/// An offer whose price is not believed, or that the other shops' prices speak against.
struct Suspect {
  struct OtherPrice {
    std::string shop;
    Money price;
  };

  std::string shop;
  Offer offer{};
  std::string product{};
  Code code = Code::price_implausible;  ///< `price_withheld` when it is judged by its own last price.
  bool is_withheld = false;             ///< Else it is online, and stays so.
  bool is_blocked = false;
  bool is_for_sale = false;  ///< Only its sale price is in doubt.
  Money price{};
  Money expected{};        ///< Its last published price, or else the median of the others; 0 if none is left.
  Time since{};            ///< When it was withheld.
  Money lowest_witness{};  ///< The lowest of the other prices that is no outlier itself.
  std::vector<OtherPrice> others{};  ///< The cheapest first.
  LikelyCause cause{};

  /// "94.90 EUR is far below the other shops' 897.00 to 949.00. Its decimal mark may have moved, ..."
  std::string in_words() const;
};

/// The suspects of one shop, or of all if `shop` is empty. The most harmful come first: those that are online
/// and too cheap, then those that are online and too dear, then the withheld ones. Within each group, the
/// largest gap is first.
std::vector<Suspect> find_suspects(Store& store, const std::string& shop, Time now,
                                   const std::stop_token& stop = {});

/// Only the withheld ones, which takes no look at the rest of the site.
std::vector<Suspect> withheld_offers(Store& store, const FeedState& feed, Time now, std::size_t most);

/// What is suspect about one offer, if anything.
std::optional<Suspect> suspect_of(Store& store, const FeedState& feed, const std::string& id, Time now);

}  // namespace pricefeed
