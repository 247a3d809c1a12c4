#include "operate/inspect/why_unmatched.hpp"

#include <cmath>

#include "base/text/wording.hpp"
#include "import/catalog/carriers.hpp"
#include "import/catalog/shop_titles.hpp"
#include "import/place/matching.hpp"
#include "import/place/title_ranker.hpp"
#include "store/catalog/made_products.hpp"

namespace pricefeed {
namespace {

std::string quote_of(Store& store, const ShopDescription& one) {
  return fmt::format(R"({} has "{}"{})", store.feeds().at(one.shop).name, printable(one.title),
                     one.brand.empty() ? "" : " by " + printable(one.brand));
}

std::string why_not_by_title(Store& store, const ShopSettings& shop, const Head& head, const Offer& offer) {
  if (shop.by_title == ByTitle::off || store.feeds().catalog().offers == 0) {
    return "";
  }
  if (!SiteTitles::are_at_hand(store)) {  // A large catalogue takes seconds to index.
    return "`pricefeed match review` shows the products that are like its title.";
  }
  TitleRanker ranker(store, SiteTitles::of(store));
  const auto candidates = ranker.rank(TitleQuery::of(head.feed(), offer, system_now()));
  if (candidates.empty()) {
    return head.keys.gtin != 0 ? "" : "No product in the catalogue has a title like its own.";
  }
  const Candidate& best = candidates.front();
  const std::string product(best.product);
  const std::string verdict = !shop.accepts_titles()
                                  ? "Titles only make suggestions, since match.by_title is not \"accept\"."
                              : best.confidence < shop.title_threshold()
                                  ? fmt::format("A match takes {}%.", shop.min_confidence_percent)
                                  : "";
  return std::string(
      trim(fmt::format("By title, the likeliest product is {}, \"{}\", {:.0f}% sure: {} {}",
                       printable(product), printable(product_with(store, product).value_or(Offer{}).title),
                       100 * best.confidence, best.clues.in_words(), verdict)));
}

std::string why_not_from_gtin(Store& store, MatchKey gtin, std::int64_t min_shops) {
  const auto made = MadeProducts(store).with_key(gtin);
  if (made && (made->is_live || made->origin == MadeProduct::Origin::discarded)) {
    return made->is_live ? "" : "The product that was made for it has been discarded.";
  }
  // A filler may be on very many offers, and they need not be read.
  const LargeArray<OfferWithGtin> carriers =
      is_public_gtin(gtin) ? carriers_of(store, {&gtin, 1}) : LargeArray<OfferWithGtin>();
  const WhyNoProduct obstacle = obstacle_to_product(gtin, carriers, min_shops);
  if (obstacle == WhyNoProduct::not_public) {
    return "That GTIN is a filler, a coupon's, or for use inside one shop, so it makes no product.";
  }
  if (obstacle == WhyNoProduct::other_product) {
    const Head offer =
        store.records().head(std::ranges::find_if(carriers, &OfferWithGtin::has_other_product)->record);
    return fmt::format(
        "None is made, since {} {} has that GTIN, and is product {} already. Pin the GTIN to that product if "
        "it is the same.",
        store.feeds().at(offer.feed()).name, printable(offer.id), printable(offer.product));
  }
  if (obstacle == WhyNoProduct::too_few_shops) {
    return min_shops == 2
               ? "No other shop has an accepted offer with that GTIN. A product is made once one has, under "
                 "a title that agrees."
               : fmt::format("A product is made once {} shops have an accepted offer with that GTIN.",
                             min_shops);
  }
  const std::vector<ShopDescription> testimonies = testimonies_of(store, carriers);
  const Consensus consensus(testimonies);
  if (const auto& dispute = consensus.dispute(); !dispute.empty()) {
    return fmt::format("None is made, since {}: {}, and {}.",
                       dispute[0]->shop == dispute[1]->shop ? "a shop has that GTIN on unrelated articles"
                                                            : "the shops disagree about that GTIN",
                       quote_of(store, *dispute[0]), quote_of(store, *dispute[1]));
  }
  return consensus.count_agreeing_shops() >= min_shops ? ""
                                                       : "None is made, since too few shops give it a title.";
}

std::string why_not_from_titles(Store& store, const Settings& settings, const Head& head) {
  if (!SiteTitles::is_small(store)) {
    return "No product has grown from its title, since too few other shops have one that surely agrees.";
  }
  const ShopTitles titles(store, settings);
  const auto is_it = [&](const ShopTitles::Member& offer) { return offer.record == head.record; };
  ShopTitles::Row row = 0;
  while (row < titles.pool.size() && std::ranges::none_of(titles.members(row), is_it)) {
    ++row;
  }
  if (row == titles.pool.size()) {
    return "";
  }
  TitlePool::Comparer comparer(titles.pool);
  const std::vector<ShopTitles::Row> candidates = comparer.candidates(row);
  if (candidates.empty()) {
    return "No product has grown from its title, since no other shop has one like it.";
  }
  const auto best =
      std::ranges::max(candidates, {}, [&](ShopTitles::Row other) { return comparer.score(row, other); });
  const ShopTitles::Member& other = titles.members(best).front();
  const std::string_view limit = comparer.hard_limit(row, best);
  const float confidence = 1 / (1 + std::exp(-comparer.score(row, best)));
  const std::string obstacle =
      !limit.empty() ? std::string(limit)
      : confidence < titles.seats[row].least_confidence
          ? fmt::format("that is only {:.0f}% sure to be the same, and it takes {:.0f}%", 100 * confidence,
                        100 * titles.seats[row].least_confidence)
      : titles.seats[best].least_confidence == PresentPage::stays_alone ? "that offer is not matched by title"
      : settings.site.min_shops > 2 && titles.seats[best].page == PresentPage::no_page
          ? fmt::format("it takes {} shops", settings.site.min_shops)
          : "another title of one of the two shops fits as well, or a decision keeps them apart";
  return fmt::format("No product has grown from its title: {}, but {}.",
                     quote_of(store, testimony_of(store, feed_of(other.record), other.texts)), obstacle);
}

}  // namespace

std::string why_unmatched(Store& store, const Settings& settings, const Head& head, const Offer& offer) {
  const ShopPointer shop = settings.find(store.feeds().at(head.feed()).name);
  if (!head.product.empty() || !leaves_it_to_title(head.match) || !shop) {
    return "";
  }
  const bool grows = settings.site.grows_catalog();
  const bool has_gtin = head.keys.gtin != 0;
  std::vector reasons{
      why_not_by_title(store, *shop, head, offer),
      grows && has_gtin ? why_not_from_gtin(store, head.keys.gtin, settings.site.min_shops) : ""};
  if (grows && !(has_gtin && is_public_gtin(head.keys.gtin))) {
    reasons.push_back(shop->accepts_titles()
                          ? why_not_from_titles(store, settings, head)
                          : "Without a GTIN, a product grows only under match.by_title = \"accept\".");
  }
  std::erase(reasons, "");
  return joined(reasons, " ", std::identity());
}

}  // namespace pricefeed
