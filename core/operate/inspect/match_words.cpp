#include "operate/inspect/match_words.hpp"

#include "base/text/wording.hpp"
#include "import/catalog/carriers.hpp"
#include "import/place/site_titles.hpp"
#include "import/place/title_ranker.hpp"
#include "rules/match/keys.hpp"
#include "rules/match/title_matcher.hpp"
#include "store/records/bookmarks.hpp"
#include "store/review/ignores.hpp"

namespace pricefeed {
namespace {

bool has_grown(Store& store) {
  return Bookmarks(store, Bookmarks::Work::growth).of(Bookmarks::whole_site).value_or(Bookmark{}).stamp != 0;
}

/// The size or the article that the offer's GTIN stands for.
std::string about_misfit(Store& store, const Head& head, const Offer& offer) {
  const std::vector<std::string> named = store.product_keys().products_deciding(head.keys);
  const Offer product = (named.empty() ? std::nullopt : product_with(store, named.front())).value_or(Offer{});
  const Size size = size_of(offer);
  Size usual = size_of(product);
  if (usual.empty() && head.keys.gtin != 0) {
    usual = size_that_outvotes(size, testimonies_of(store, carriers_of(store, {&head.keys.gtin, 1})))
                .value_or(usual);
  }
  const std::string code = head.keys.gtin != 0 ? "GTIN " + offer.gtin : "part number";
  return fmt::format("Its {} may be wrong. That is the code of {}, \"{}\", {}.", code, printable(product.id),
                     printable(product.title),
                     contradict(size, usual) ? fmt::format("whose size is {}, and this offer's size is {}",
                                                           to_string(usual), to_string(size))
                                             : "and this offer's title names another article");
}

std::string by_codes(Store& store, const Head& head, const Offer& offer) {
  const std::string gtin = "GTIN " + offer.gtin;
  const std::string part =
      fmt::format(R"(brand "{}" and part number "{}")", printable(offer.brand), printable(offer.mpn));
  const auto named = [&](MatchKey key) { return listed(store.product_keys().products_with(key), 5); };
  if (head.product.empty() && store.feeds().catalog().offers == 0 && !has_grown(store)) {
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
    case MatchKind::other_size:
    case MatchKind::other_article: return "No product. " + about_misfit(store, head, offer);
    case MatchKind::grouped:
      return fmt::format("Product {}, which was made from the titles of its offers.",
                         printable(head.product));
    case MatchKind::grouped_misfit:
      return fmt::format("Product {}, which was made for it. {}", printable(head.product),
                         about_misfit(store, head, offer));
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

std::vector<Misfit> misfits_of(Store& store, FeedKey feed, std::size_t most) {
  const Transaction snapshot = store.snapshot();
  std::vector<Misfit> misfits;
  store.records().for_each_misfit(feed, [&](const Head& head) {
    if (Version version; misfits.size() < most && store.records().load(head.version, version)) {
      misfits.push_back({version.offer, about_misfit(store, head, version.offer)});
    }
  });
  return misfits;
}

}  // namespace pricefeed
