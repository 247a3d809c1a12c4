#include "inspect/match_words.hpp"

#include "catalog/catalog_titles.hpp"
#include "match/keys.hpp"
#include "match/title_matcher.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

std::string products_with(Store& store, MatchKey key) {
  std::vector<std::string> products;
  store.product_keys().for_each_with(
      key, [&](MatchKey, std::string_view product) { products.emplace_back(product); });
  return listed(products, 5);
}

std::string by_codes(Store& store, const StoredHead& head, const Offer& offer) {
  const std::string gtin = "GTIN " + offer.gtin;
  const std::string part =
      fmt::format(R"(brand "{}" and part number "{}")", printable(offer.brand), printable(offer.mpn));
  const auto named = [&](MatchKey key) { return products_with(store, key); };
  if (head.product.empty() && store.feeds().catalog().offers == 0) {
    return "No product: there is no catalogue.";
  }
  switch (head.match) {
    case MatchKind::gtin_and_mpn:
    case MatchKind::gtin: return fmt::format("Product {}, by its {}.", printable(head.product), gtin);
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
  return fmt::format("No product: the catalogue has none with its {}.", head.keys.gtin == 0 ? part
                                                                        : head.keys.part == 0
                                                                            ? gtin
                                                                            : gtin + " or its " + part);
}

std::string by_title(Store& store, const StoredHead& head, const Offer& offer) {
  const std::string likeness =
      fmt::format("Product {}, by its likeness to \"{}\"", printable(head.product),
                  printable(product_with(store, head.product).value_or(Offer{}).title));
  // How sure that is depends on the whole catalogue, and a large one takes seconds to index.
  if (store.feeds().catalog().offers > 100'000 && !has_catalog_titles(store)) {
    return likeness + ".";
  }
  const auto titles = catalog_titles(store);
  TitleMatcher matcher(titles->index, titles->aliases);
  const auto candidates = matcher.rank(article_of(offer));
  const auto found = std::ranges::find(candidates, head.product, &Candidate::product);
  return fmt::format("{}{}.", likeness,
                     found == candidates.end() ? ""
                                               : fmt::format(", {:.0f}% sure: {}", 100 * found->confidence,
                                                             found->clues.in_words()));
}

}  // namespace

std::string match_in_words(Store& store, FeedKey feed, const StoredHead& head, const Offer& offer) {
  std::string remarks;
  for (const Decision& decision : store.decisions().of(feed, offer.id)) {
    const std::string product = printable(decision.product);
    const std::string signature = "on " + to_iso(decision.time).substr(0, 10);
    if (decision.pins()) {
      return fmt::format("Product {}, pinned {}.", product, signature);
    }
    remarks += decision.is_pin
                   ? fmt::format(" It was pinned to {} {}, but {}.", product, signature, decision.lapse)
                   : fmt::format(" {} was forbidden {}.", product, signature);
  }
  return (head.match == MatchKind::title ? by_title(store, head, offer) : by_codes(store, head, offer)) +
         remarks;
}

}  // namespace pricefeed
