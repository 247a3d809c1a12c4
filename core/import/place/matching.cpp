#include "import/place/matching.hpp"

#include <algorithm>
#include <vector>

#include "import/place/title_ranker.hpp"
#include "model/thresholds.hpp"
#include "rules/match/resolve_match.hpp"
#include "store/catalog/articles.hpp"
#include "store/catalog/made_products.hpp"

namespace pricefeed {
namespace {

Size size_of(Store& store, const Placements& offers, const Placement& offer) {
  if (Article article; !offer.has_new_version && StoredArticles(store).load(offer.version, article)) {
    return size_of(article.title, article.content);
  }
  const auto* stated =
      std::ranges::lower_bound(offers.sizes, offer.version, {}, &Placements::StatedSize::version);
  return stated != offers.sizes.end() && stated->version == offer.version ? stated->size : Size{};
}

TitleQuery query_of(Store& store, const Placements& offers, const Placement& offer) {
  if (!offer.has_new_version) {
    Version version;
    store.records().load(offer.version, version);
    return TitleQuery::of(offers.feed, version.offer, offers.now);
  }
  const auto text = [&](TextPool::Ref ref) { return std::string(offers.texts[ref]); };
  const Placements::Words& words =
      offers.words[static_cast<std::size_t>(offer.version - offers.first_version)];
  return {offers.feed,
          {text(words.brand), text(words.title), text(words.mpn), offer.keys, size_of(store, offers, offer)},
          offer.terms.basis,
          offer.terms.at(offers.now)};
}

/// The offer's decisions as they will be once `Decisions::hand_over` has followed the pending changes.
std::vector<Decision> decisions_on(Store& store, FeedKey feed, std::string_view id,
                                   const CatalogChanges& pending) {
  std::vector<Decision> decisions = store.decisions().of(feed, id);
  for (Decision& decision : decisions) {
    if (const auto successor = pending.successor_of(decision.product);
        successor && std::ranges::count(decisions, *successor, &Decision::product) == 0) {
      decision.product = *successor;
    }
  }
  return decisions;
}

/// A match by title that the changes put in doubt goes. The follower then looks for a new one.
std::string kept_title_match(std::string_view product, const CatalogChanges& pending) {
  return std::string(
      pending.successor_of(product).value_or(pending.altered.contains(product) ? "" : product));
}

/// What the follower has decided from all shops' offers: that an offer is a misfit, or on a grouped product.
/// That holds until the offer has new words.
struct StandingVerdict {
  StandingVerdict(Store& store, const Placements& offers, const Placement& offer) {
    if (!offer.has_new_version) {
      kind = offer.match;
      product = offers.product_of(offer);
    } else if (offer.was != Presence::absent && !offer.has_new_words) {
      const Head head = store.records().head(offer.record);
      kind = head.match;
      product = head.product + head.last_product;
    }
  }

  /// The grouped product as it will be after the pending changes; empty if there is none.
  std::string grouped_product(Store& store, const CatalogChanges& pending) const {
    const std::string id(is_grouped(kind) ? pending.successor_of(product).value_or(product) : "");
    const auto made = id.empty() || pending.gone.contains(id) ? std::nullopt : MadeProducts(store).find(id);
    return made && made->is_live ? id : "";
  }

  MatchKind kind = MatchKind::no_key;
  std::string product;
};

/// Takes the product away from an offer that does not fit it. A size that the product states goes before what
/// the other shops say.
Match unless_misfit(Store& store, Placements& offers, const Placement& offer, const ProductIndex& products,
                    const Match& by_codes, MatchKind verdict) {
  const bool may_have_size = !offer.has_new_version || !offers.sizes.empty();
  if (!by_codes.found() || (!may_have_size && !is_misfit(verdict))) {
    return by_codes;
  }
  const MatchKey key = products.key_of(by_codes, offer.keys);
  const Size stated = products.size_under(key);
  if (!stated.empty() && contradict(stated, size_of(store, offers, offer))) {
    return {MatchKind::other_size, ""};
  }
  const bool is_made = key == key_for(KeyOwner::made, offer.keys.gtin);
  const bool is_open = stated.empty() && (is_made || key == offer.keys.gtin);
  offers.has_open_sizes = offers.has_open_sizes || (is_open && !size_of(store, offers, offer).empty());
  if (is_made && (verdict == MatchKind::other_article || verdict == MatchKind::grouped_misfit)) {
    return {MatchKind::other_article, ""};
  }
  return is_open && is_misfit(verdict) && verdict != MatchKind::other_article
             ? Match{MatchKind::other_size, ""}
             : by_codes;
}

}  // namespace

ProductIndex products_for(Store& store, std::span<const Placement> offers, const CatalogChanges* pending) {
  ProductIndex products;
  const ProductKeys::Visit add = [&](MatchKey key, std::string_view product, const Size& size) {
    if (pending == nullptr || !pending->removed.contains(key, product)) {
      products.add(key, product, size);
    }
  };
  const bool scans = std::ranges::count_if(offers, [](const Placement& offer) { return offer.needs_match; }) *
                         threshold::product_keys_per_lookup >
                     store.feeds().catalog().offers;
  if (scans) {
    store.product_keys().for_each(add);
  }
  const bool has_own_keys = (pending != nullptr && pending->has_own_keys) || store.product_keys().has_own();
  std::vector<MatchKey> wanted;
  for (std::size_t at = 0; at < offers.size() && (!scans || pending != nullptr); ++at) {
    const auto keys = deciding_keys(offers[at].needs_match ? offers[at].keys : MatchKeys{});
    wanted.insert(wanted.end(), keys.begin(), has_own_keys ? keys.end() : keys.begin() + 2);
  }
  std::ranges::sort(wanted);
  wanted.erase(std::unique(wanted.begin(), wanted.end()), wanted.end());
  for (const MatchKey key : wanted) {
    if (!scans) {
      store.product_keys().for_each_with(key, add);
    }
    if (pending != nullptr) {
      pending->added.for_each_named(
          key, [&](std::string_view product) { products.add(key, product, pending->added.size_under(key)); });
    }
  }
  products.seal();
  return products;
}

void match_offers(Store& store, Placements& offers, const PlacingRules& rules) {
  const auto is_wanted = [](const Placement& offer) { return offer.needs_match && !offer.is_removed; };
  if (std::ranges::none_of(offers.records, is_wanted)) {
    return;
  }
  const ProductIndex products = products_for(store, offers.records, rules.pending_catalog);

  std::vector<const Placement*> open;
  for (const Placement& offer : offers.records) {
    if (rules.title_threshold && is_wanted(offer) && leaves_it_to_title(products.match(offer.keys).kind)) {
      open.push_back(&offer);
    }
  }
  const TitleMatches by_title(
      store, open.empty() || rules.titles.catalog ? rules.titles : SiteTitles::of(store), open.size(),
      [&](Store& connection, std::size_t at) { return query_of(connection, offers, *open[at]); },
      rules.title_threshold.value_or(1), rules.stop);
  offers.titles_known_until = by_title.position();

  const CatalogChanges no_changes;
  const CatalogChanges& pending = rules.pending_catalog != nullptr ? *rules.pending_catalog : no_changes;
  const bool has_decisions = store.decisions().has_any(offers.feed);
  std::size_t next_open = 0;
  Placement* next = offers.records.begin();
  offers.lapsed_pins.clear();
  products.match_all(offers.records, [&](const Match& by_codes) {
    Placement& offer = *next++;
    if (!is_wanted(offer)) {
      return;
    }
    const auto still_fits = [&](const Decision& pin) {
      const bool is_same = is_same_article(pin.article, query_of(store, offers, offer).article);
      is_same ? void() : offers.lapsed_pins.push_back(pin.offer);
      return is_same && !pending.gone.contains(pin.product);
    };
    const std::string titled = next_open < open.size() && open[next_open] == &offer
                                   ? std::string(by_title.products[next_open++])
                               : rules.keeps_title_matches && offer.match == MatchKind::title
                                   ? kept_title_match(offers.product_of(offer), pending)
                                   : "";
    const auto decisions = has_decisions ? decisions_on(store, offers.feed, offers.id_of(offer), pending)
                                         : std::vector<Decision>();
    const StandingVerdict verdict(store, offers, offer);
    const Match checked = rules.expects_products && is_misfit(verdict.kind) && !by_codes.found()
                              ? Match{is_grouped(verdict.kind) ? MatchKind::other_article : verdict.kind, ""}
                              : unless_misfit(store, offers, offer, products, by_codes, verdict.kind);
    const std::string grouped = verdict.grouped_product(store, pending);
    const Match match = resolve_match(decisions, std::ref(still_fits), checked, titled, grouped);
    offer.match = match.kind;
    offer.product = offers.texts.add(match.product);
  });
}

}  // namespace pricefeed
