#include "inspect/match_words.hpp"

#include "catalog/carriers.hpp"
#include "match/keys.hpp"
#include "match/title_matcher.hpp"
#include "place/site_titles.hpp"
#include "place/title_ranker.hpp"
#include "store/catalog/made_products.hpp"
#include "store/records/bookmarks.hpp"
#include "store/review/ignores.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

bool is_growing(Store& store) {
  return Bookmarks(store, Bookmarks::Work::growth).of(0).value_or(Bookmark{}).stamp != 0;
}

std::string about_other_product(Store& store, const Carrier& carrier) {
  const Head offer = store.records().head(carrier.record);
  return fmt::format(
      "None is made, since {} {} has that GTIN, and is product {} already. Pin the GTIN to that product if "
      "it is the same.",
      store.feeds().at(carrier.feed).name, printable(offer.id), printable(offer.product));
}

std::string about_titles(Store& store, const Consensus& consensus) {
  const std::vector<Testimony>& dispute = consensus.dispute;
  if (dispute.empty()) {
    return consensus.kind == Consensus::Kind::agreed
               ? ""
               : "None is made, since fewer than two shops give it a title.";
  }
  const auto quoted = [&](const Testimony& one) {
    return fmt::format(R"({} has "{}"{})", store.feeds().at(one.shop).name, printable(one.title),
                       one.brand.empty() ? "" : " by " + printable(one.brand));
  };
  return fmt::format("None is made, since {}: {}, and {}.",
                     dispute[0].shop == dispute[1].shop ? "a shop has that GTIN on unrelated articles"
                                                        : "the shops disagree about that GTIN",
                     quoted(dispute[0]), quoted(dispute[1]));
}

std::string by_codes(Store& store, const Head& head, const Offer& offer) {
  const std::string gtin = "GTIN " + offer.gtin;
  const std::string part =
      fmt::format(R"(brand "{}" and part number "{}")", printable(offer.brand), printable(offer.mpn));
  const auto named = [&](MatchKey key) { return listed(store.product_keys().products_with(key), 5); };
  if (head.product.empty() && store.feeds().catalog().offers == 0 && !is_growing(store)) {
    return "No product: there is no catalogue.";
  }
  switch (head.match) {
    case MatchKind::gtin_and_mpn:
    case MatchKind::gtin: return fmt::format("Product {}, by its {}.", printable(head.product), gtin);
    case MatchKind::gtin_pin:
      return fmt::format("Product {}, to which all offers with its {} are pinned.", printable(head.product),
                         gtin);
    case MatchKind::mpn: return fmt::format("Product {}, by its {}.", printable(head.product), part);
    case MatchKind::no_key: return "No product: it has neither a valid GTIN, nor a brand with a part number.";
    case MatchKind::ambiguous_gtin:
      return fmt::format("No product: several have its {}: {}.", gtin, named(head.keys.gtin));
    case MatchKind::ambiguous_mpn:
      return fmt::format("No product: several have its {}: {}.", part, named(head.keys.part));
    case MatchKind::keys_disagree:
      return fmt::format("No product: its {} names {}, but its {} names {}.", gtin, named(head.keys.gtin),
                         part, named(head.keys.part));
    case MatchKind::forbidden: return "No product: the one that its codes name is forbidden for it.";
    default: break;
  }
  const std::string codes = head.keys.gtin == 0   ? part
                            : head.keys.part == 0 ? gtin
                                                  : gtin + " or its " + part;
  return fmt::format("No product: the catalogue has none with its {}.", codes);
}

std::string by_title(Store& store, FeedKey feed, const Head& head, const Offer& offer) {
  const std::string likeness =
      fmt::format("Product {}, by its likeness to \"{}\"", printable(head.product),
                  printable(product_with(store, head.product).value_or(Offer{}).title));
  // How sure that is depends on the whole catalogue, and a large one takes seconds to index.
  if (!SiteTitles::are_at_hand(store)) {
    return likeness + ".";
  }
  const Time now = system_now();
  TitleRanker ranker(store, SiteTitles::of(store));
  const auto candidates = ranker.rank(TitleQuery::of(feed, offer, now));
  const auto found = std::ranges::find(candidates, head.product, &Candidate::product);
  return likeness + (found == candidates.end() ? "."
                                               : fmt::format(", {:.0f}% sure: {}", 100 * found->confidence,
                                                             found->clues.in_words()));
}

}  // namespace

std::string match_in_words(Store& store, FeedKey feed, const Head& head, const Offer& offer) {
  std::string remarks;
  for (const Decision& decision : store.decisions().of(feed, offer.id)) {
    const std::string product = printable(decision.product);
    const std::string signature = "on " + to_iso(decision.time).substr(0, 10);
    if (decision.pins()) {
      return fmt::format("Product {}, pinned {}{}.", product, signature,
                         decision.is_bulk ? " together with other suggestions" : "");
    }
    remarks += decision.is_pin
                   ? fmt::format(" It was pinned to {} {}, but {}.", product, signature, decision.lapse)
                   : fmt::format(" {} was forbidden {}.", product, signature);
  }
  if (head.product.empty() && Ignores(store).covers(feed, offer)) {
    remarks += " It has been taken out of the review.";
  }
  return (head.match == MatchKind::title ? by_title(store, feed, head, offer)
                                         : by_codes(store, head, offer)) +
         remarks;
}

std::string why_not_grown(Store& store, const Head& head) {
  const MatchKey gtin = head.keys.gtin;
  if (gtin == 0 || !head.product.empty() || !is_growing(store) ||
      !store.product_keys().products_with(gtin).empty()) {
    return "";
  }
  const auto made = MadeProducts(store).with_key(gtin);
  if (made && (made->is_live || made->origin == MadeProduct::Origin::discarded)) {
    return made->is_live ? "" : "The product that was made for it has been discarded.";
  }
  // A filler may be on very many offers, and they need not be read.
  const LargeArray<Carrier> carriers =
      is_public_gtin(gtin) ? carriers_of(store, {&gtin, 1}) : LargeArray<Carrier>();
  switch (obstacle_to_product(gtin, carriers)) {
    case Obstacle::not_public:
      return "That GTIN is a filler, a coupon's, or for use inside one shop, so it makes no product.";
    case Obstacle::other_product:
      return about_other_product(store, *std::ranges::find_if(carriers, &Carrier::has_other_product));
    case Obstacle::one_shop:
      return "No other shop has an accepted offer with that GTIN. A product is made once one has, under a "
             "title that agrees.";
    default: return about_titles(store, consensus_of(testimonies_of(store, carriers), ""));
  }
}

}  // namespace pricefeed
