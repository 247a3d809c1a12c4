#include "operate/inspect/suspects.hpp"

#include <algorithm>
#include <cmath>

#include <re2/re2.h>

#include "base/language/languages.hpp"
#include "base/language/word_lists.hpp"
#include "base/os/interrupted.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "import/place/markets.hpp"
#include "import/place/matching.hpp"
#include "rules/match/consensus.hpp"
#include "rules/match/keys.hpp"
#include "rules/match/title.hpp"
#include "store/market/price_bands.hpp"
#include "store/market/released_prices.hpp"

namespace pricefeed {

namespace {

/// A regex for any of the words under that key of `[titles]`.
std::string any_title_word(std::string_view key) {
  return joined(words_in_all_languages("titles", key), "|", [](const std::string& word) {
    static const RE2 star(R"(\\\*)");
    static const RE2 space(R"(\\ )");
    std::string pattern = RE2::QuoteMeta(word);
    RE2::GlobalReplace(&pattern, star,
                       R"([^[:space:][:punct:]]*)");  // A class of all letters would be too large.
    RE2::GlobalReplace(&pattern, space, "[ -]?");
    return pattern;
  });
}

/// A word of the offer's title that names an accessory, and that the product's title lacks.
std::string accessory_in(const std::string& title, const std::string& product_title) {
  static const RE2 accessory(any_title_word("accessory") + "|" + any_title_word("maybe_accessory"));
  const std::string known = plain_letters(product_title);
  for (const std::string& word : words_of(plain_letters(title))) {
    if (RE2::FullMatch(word, accessory) && known.find(word) == std::string::npos) {
      return word;
    }
  }
  return "";
}

std::optional<LikelyCause> cause_in_title(const Offer& offer, const Offer& product, double ratio) {
  const Size size = size_of(offer);
  const Size usual = size_of(product);
  const std::int64_t pieces = std::max<std::int64_t>(size.pieces(), 1);
  const std::int64_t expected = std::max<std::int64_t>(usual.pieces(), 1);
  if (differ_in_pieces(size, usual) && (pieces > expected) == (ratio > 1)) {
    return LikelyCause{
        "multipack",
        fmt::format("It may be a multipack or a part of one: its title has {}, and the product's has {}.",
                    counted(pieces, "piece"), expected)};
  }
  if (contradict(size, usual)) {
    return LikelyCause{
        "other_size",
        fmt::format("It may be another size with a wrong GTIN: it is {}, and the product is {}.",
                    to_string(size), to_string(usual))};
  }
  if (const std::string word = ratio < 1 ? accessory_in(offer.title, product.title) : ""; !word.empty()) {
    return LikelyCause{
        "accessory", fmt::format(R"(It may be an accessory with a wrong GTIN: its title says "{}".)", word)};
  }
  if (!offer.title.empty() && !product.title.empty() &&
      !is_same_article({"", offer.title, ""}, {"", product.title, ""})) {
    return LikelyCause{"other_article",
                       fmt::format(R"(It may be another article with a wrong GTIN: the product is "{}".)",
                                   printable(product.title))};
  }
  return std::nullopt;
}

/// `product` is null when the expected price is the offer's own last one.
LikelyCause likely_cause(const Offer& offer, Money price, Money expected, const Offer* product) {
  const double ratio =
      static_cast<double>(price.e4) / static_cast<double>(std::max<std::int64_t>(expected.e4, 1));
  const double places = std::round(std::log10(ratio));
  const bool is_shifted = places != 0 && std::abs(std::log10(ratio) - places) < std::log10(1.35);
  const auto by_title = product != nullptr ? cause_in_title(offer, *product, ratio) : std::nullopt;
  // Titles differ for many reasons. Unless they disagree outright, a price that is right but for its decimal
  // mark says more.
  const auto disagree = [&] {
    const std::array named{ShopDescription(0, article_of(*product))};
    return Consensus(named).objection_to({0, article_of(offer)}).has_value();
  };
  if (by_title && (!is_shifted || by_title->code != "other_article" || disagree() ||
                   std::abs(std::log10(ratio) - places) > std::log10(1.1))) {
    return *by_title;
  }
  if (!is_shifted) {
    return {};
  }
  const std::string mended =
      to_string(Money{std::llround(static_cast<double>(price.e4) / std::pow(10, places))});
  return places == 2
             ? LikelyCause{"cents", fmt::format("It may be in cents, and mean {}.", mended)}
             : LikelyCause{"decimal_mark",
                           fmt::format("Its decimal mark may have moved, so that it means {}.", mended)};
}

/// Fills in the other shops' prices.
void look_at_others(Markets& markets, FeedKey feed, Suspect& suspect, Time now) {
  constexpr std::size_t most_shown = 20;
  const PriceBasis basis = Terms::of(suspect.offer).basis;
  std::vector<std::pair<Money, FeedKey>> prices;
  for (const Listing& other : markets.open(suspect.product).listings()) {
    if (other.is_online && other.head.feed() != feed && other.terms.basis == basis) {
      prices.emplace_back(other.terms.at(now), other.head.feed());
    }
  }
  std::ranges::sort(prices);
  for (const auto& [price, other] : std::span(prices).first(std::min(prices.size(), most_shown))) {
    suspect.others.push_back({markets.shop(other).name, price});
  }
  suspect.expected = prices.empty() ? Money{} : prices[(prices.size() - 1) / 2].first;
}

bool is_implausible(const Market& market, Money price, const FeedState& shop) {
  return market.shops >= 2 && market.side_of(price, shop.implausible) != 0;
}

void sort_by_harm(std::vector<Suspect>& suspects) {
  std::ranges::sort(suspects, {}, [](const Suspect& one) {
    return std::tuple(one.is_withheld            ? 2
                      : one.price < one.expected ? 0
                                                 : 1,
                      -std::abs(one.price.e4 - one.expected.e4), std::string_view(one.shop),
                      std::string_view(one.offer.id));
  });
}

}  // namespace

std::string Suspect::in_words() const {
  const std::string asked =
      fmt::format("{}{} {}", is_for_sale ? "The sale price " : "", to_string(price), offer.currency);
  const char* side = price < expected ? "below" : "above";
  const std::string comparison =
      code == Code::price_withheld
          ? fmt::format("{} is far {} its last published price, {}.", asked, side, to_string(expected))
      : others.empty() ? asked + " was far from the other shops' prices. None of them has the product now."
                       : fmt::format("{} is far {} the other shops' prices, which start at {}.", asked, side,
                                     to_string(std::max(lowest_witness, others.front().price)));
  return cause.words.empty() ? comparison : comparison + " " + cause.words;
}

std::optional<Suspect> suspect_of(Store& store, const FeedState& feed, const std::string& id, Time now) {
  const auto record = store.records().current(feed.key, id);
  if (!record || record->version.deleted) {
    return std::nullopt;
  }
  const Version& version = record->version;
  Suspect suspect{.shop = feed.name,
                  .offer = version.offer,
                  .product = record->head.product,
                  .price = price_at(version.offer, now)};
  Markets markets(store, now);
  const Market market = markets.open(suspect.product).facing(feed.key, Terms::of(version.offer).basis);
  look_at_others(markets, feed.key, suspect, now);
  const Money usual = suspect.expected;
  const Hold& hold = version.hold;
  if (any(hold.absurd)) {
    suspect.code = Code::price_withheld;
    suspect.price = hold.absurd == Prices::sale ? version.offer.sale->price : version.offer.price;
    suspect.expected = hold.last_published;
  } else if (any(hold.implausible)) {
    suspect.price = hold.price;
  } else if (!is_implausible(market, suspect.price, feed) ||
             ReleasedPrices(store).covers(feed.key, id, suspect.product, suspect.price,
                                          Rollbacks(store, feed.key))) {
    return std::nullopt;
  }
  suspect.is_withheld = any(hold.prices());
  suspect.is_blocked = record->head.offline.is_blocked();
  suspect.is_for_sale = (any(hold.absurd) ? hold.absurd : hold.implausible) == Prices::sale;
  suspect.since = hold.since;
  suspect.lowest_witness = market.lowest;
  const bool is_off_market = market.side_of(suspect.price, off_market_limits) != 0;
  const auto product = is_off_market ? product_with(store, suspect.product) : std::nullopt;
  if (is_off_market || (any(hold.absurd) && market.shops == 0)) {
    suspect.cause = likely_cause(version.offer, suspect.price, is_off_market ? usual : suspect.expected,
                                 product ? &*product : nullptr);
  }
  return suspect;
}

std::vector<Suspect> withheld_offers(Store& store, const FeedState& feed, Time now, std::size_t most) {
  const Transaction snapshot = store.snapshot();
  std::vector<Suspect> suspects;
  store.records().for_each_odd(feed.key, [&](const Head& head) {
    if (any(head.offline.withheld()) && suspects.size() < most) {
      suspects.push_back(suspect_of(store, feed, head.id, now).value());
    }
  });
  sort_by_harm(suspects);
  return suspects;
}

std::vector<Suspect> find_suspects(Store& store, const std::string& shop, Time now,
                                   const std::stop_token& stop) {
  const Transaction snapshot = store.snapshot();
  std::vector<Suspect> suspects;
  for (const FeedState& feed : store.feeds().all()) {
    if (shop.empty() || shop == feed.name) {
      std::ranges::move(withheld_offers(store, feed, now, SIZE_MAX), std::back_inserter(suspects));
    }
  }
  Markets markets(store, now);
  for (const std::string& product : PriceBands(store).with_suspects()) {
    throw_if_stopped(stop);
    ProductMarket& market = markets.open(product);
    for (const auto& [head, terms, is_online, vote] : market.listings()) {
      const FeedState& feed = markets.shop(head.feed());
      if (is_online && !any(head.offline.withheld()) && (shop.empty() || shop == feed.name) &&
          is_implausible(market.facing(feed.key, terms.basis), terms.at(now), feed)) {
        if (auto suspect = suspect_of(store, feed, head.id, now)) {
          suspects.push_back(std::move(*suspect));
        }
      }
    }
  }
  sort_by_harm(suspects);
  return suspects;
}

}  // namespace pricefeed
