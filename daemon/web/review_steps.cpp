#include "base/text/wording.hpp"
#include "model/request_error.hpp"
#include "operate/actions/decision_lists.hpp"
#include "operate/actions/product_decisions.hpp"
#include "operate/actions/product_editing.hpp"
#include "operate/inspect/suspects.hpp"
#include "store/review/review_queue.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

// Decisions on matches. A card of the review has all offers of one article, and a decision is about them all.

/// Calls `decide(batch, offer)` for each of the request's offers.
template <class Decide>
static void decide_on_each(Visit& visit, const Decide& decide) {
  for (const Subject& offer : offers_in(visit)) {
    DecisionBatch batch(visit.store(), visit.settings(), offer.shop, visit.now);
    decide(batch, offer);
    batch.commit();
  }
}

/// What puts the decisions about the request's offers back as they are now.
static std::function<void(Visit&)> decisions_to_restore(Visit& visit) {
  std::map<std::pair<std::string, std::string>, std::vector<Decision>> before;
  for (const Subject& offer : offers_in(visit)) {
    before[{offer.shop, offer.id}] =
        visit.store().decisions().of(visit.store().feeds().state_of(offer.shop).key, offer.id);
  }
  return [before](Visit& later) {
    decide_on_each(later, [&](DecisionBatch& batch, const Subject& offer) {
      if (const auto decisions = before.find({offer.shop, offer.id}); decisions != before.end()) {
        batch.restore(offer.id, decisions->second, later.signature());
      }
    });
  };
}

/// `words` come before the product's id.
static ActionNotice decide(Visit& visit, MatchOrder::Verb verb, std::string_view words) {
  const std::string product(trim(visit["product"]));
  ActionNotice deed{fmt::format("{} {}: {}.", words, printable(product), offers_in_words(visit)),
                    product_link(product), decisions_to_restore(visit), verb == MatchOrder::Verb::forbid};
  decide_on_each(visit, [&](DecisionBatch& batch, const Subject& offer) {
    batch.take({verb, offer.shop, offer.id, product, visit.signature(), visit.now});
  });
  for (const Subject& offer : offers_in(visit)) {
    if (const auto suspect =
            suspect_of(visit.store(), visit.store().feeds().state_of(offer.shop), offer.id, visit.now);
        suspect && suspect->is_withheld) {
      deed.words += fmt::format(" The price of {} {} is withheld. {}", offer.shop, printable(offer.id, 60),
                                suspect->in_words());
    }
  }
  return deed;
}

ActionNotice pin_offers(Visit& visit) {
  return decide(visit, MatchOrder::Verb::pin, "Pinned to product");
}

ActionNotice forbid_offers(Visit& visit) {
  return decide(visit, MatchOrder::Verb::forbid, "Forbidden for product");
}

ActionNotice take_off(Visit& visit) {
  return decide(visit, MatchOrder::Verb::forbid, "Taken off product");
}

static Offer offer_asked_for(Visit& visit) {
  const std::string shop = visit.shop();
  auto offer = shop != catalog_id
                   ? visit.store().records().live(visit.store().feeds().state_of(shop).key, visit["id"])
                   : std::nullopt;
  return offer ? std::move(*offer) : throw PageError(404, "There is no such offer.");
}

Preview preview_create(Visit& visit) {
  const Offer offer = offer_asked_for(visit);
  return {
      fmt::format("Make a product of {} {}", visit.shop(), printable(offer.id, 60)),
      "Make the product",
      {(offers_in(visit).size() > 1 ? "These get one product page: " + offers_in_words(visit) + "."
                                    : "The offer gets a product page of its own.") +
           " Other offers find it by this offer's GTIN, or else by its "
           "brand and part number.",
       "When the catalogue gets the same product, the offers move there."},
      {},
      PageData().section(
          "product",
          PageData().text("title", offer.title).text("brand", offer.brand).text("category", offer.category))};
}

ActionNotice create_from_offer(Visit& visit) {
  Offer wanted;
  wanted.title = visit["title"];
  wanted.brand = visit["brand"];
  wanted.category = visit["category"];
  const auto restore_decisions = decisions_to_restore(visit);
  const std::string product =
      create_product(visit.store(), visit.settings(),
                     {{}, visit.shop(), visit["id"], "", visit.signature(), visit.now}, wanted)
          .id;
  decide_on_each(visit, [&](DecisionBatch& batch, const Subject& offer) {
    if (visit.store()
            .records()
            .head(visit.store().feeds().state_of(offer.shop).key, offer.id)
            .value_or(Head{})
            .product != product) {
      batch.take({MatchOrder::Verb::pin, offer.shop, offer.id, product, visit.signature(), visit.now});
    }
  });
  return {fmt::format("Made the product {}: {}.", product, offers_in_words(visit)), product_link(product),
          [=](Visit& later) {
            restore_decisions(later);
            withdraw_product(later.store(), {product, later.signature(), later.now},
                             MadeProduct::Origin::created);
          }};
}

Preview preview_ignore(Visit& visit) {
  const Offer offer = offer_asked_for(visit);
  const auto choice = [](std::string_view scope, const std::string& words) {
    return PageData().text("scope", scope).text("words", words).flag("is_chosen", scope == "offer");
  };
  PageList scopes{choice("offer", offers_in(visit).size() > 1
                                      ? "Only these: " + offers_in_words(visit)
                                      : fmt::format("Only this offer, \"{}\"", printable(offer.title)))};
  for (const Ignore& wider :
       {Ignore{Ignore::Scope::brand, offer.brand}, Ignore{Ignore::Scope::category, offer.category}}) {
    if (!wider.value.empty()) {
      const std::int64_t count =
          ReviewQueue(visit.store()).count_under(visit.store().feeds().state_of(visit.shop()).key, wider);
      scopes.push_back(choice(
          name_of(wider.scope),
          fmt::format("All of {} with the {} \"{}\": {} in the review now, and any that come", visit.shop(),
                      name_of(wider.scope), printable(wider.value), counted(count, "offer"))));
    }
  }
  return {"Take offers out of the review",
          "Ignore",
          {"They stay online, and can still be matched by their codes."},
          {},
          PageData().list("scopes", scopes)};
}

static Ignore::Scope scope_asked_for(const Visit& visit) {
  return visit["scope"] == "brand"      ? Ignore::Scope::brand
         : visit["scope"] == "category" ? Ignore::Scope::category
                                        : Ignore::Scope::offer;
}

ActionNotice ignore_offers(Visit& visit) {
  const Offer first = offer_asked_for(visit);
  const Ignore::Scope scope = scope_asked_for(visit);
  const Ignore wider{scope, scope == Ignore::Scope::brand ? first.brand : first.category};
  const auto set_ignored = [wider, shop = visit.shop(), id = first.id](Visit& now, bool is_ignored) {
    decide_on_each(now, [&](DecisionBatch& batch, const Subject& offer) {
      if (const bool is_own = wider.scope == Ignore::Scope::offer;
          is_own || (offer.shop == shop && offer.id == id)) {
        batch.set_ignored({wider.scope, is_own ? offer.id : wider.value, now.signature(), now.now},
                          is_ignored);
      }
    });
  };
  const std::string what =
      scope == Ignore::Scope::offer
          ? offers_in_words(visit)
          : fmt::format("{} of {} with the {} \"{}\"",
                        counted(ReviewQueue(visit.store())
                                    .count_under(visit.store().feeds().state_of(visit.shop()).key, wider),
                                "offer"),
                        visit.shop(), name_of(scope), printable(wider.value));
  set_ignored(visit, true);
  return {.words = fmt::format("Out of the review: {}.", what),
          .undo = [=](Visit& later) { set_ignored(later, false); }};
}

/// With a `scope`, the request's id is the name of what is ignored. Otherwise it is an offer.
static std::vector<Ignore> ignores_asked_for(Visit& visit) {
  std::vector<Ignore> ignores =
      !visit["scope"].empty()
          ? std::vector{Ignore{scope_asked_for(visit), visit["id"]}}
          : Ignores(visit.store())
                .covering(visit.store().feeds().state_of(visit.shop()).key, offer_asked_for(visit));
  return !ignores.empty() ? std::move(ignores) : throw RequestError("That offer is not ignored.");
}

Preview preview_unignore(Visit& visit) {
  Preview preview{"Bring offers back into the review", "Bring them back", {}, {{"scope", visit["scope"]}}};
  for (const Ignore& ignore : ignores_asked_for(visit)) {
    preview.effects.push_back(fmt::format("The {} \"{}\" of {} is no longer ignored.", name_of(ignore.scope),
                                          printable(ignore.value), visit.shop()));
  }
  return preview;
}

ActionNotice unignore_offers(Visit& visit) {
  const std::vector<Ignore> ignores = ignores_asked_for(visit);
  DecisionBatch batch(visit.store(), visit.settings(), visit.shop(), visit.now);
  for (const Ignore& ignore : ignores) {
    batch.set_ignored({ignore.scope, ignore.value, visit.signature(), visit.now}, false);
  }
  batch.commit();
  return {fmt::format("Back in the review: the {} \"{}\" of {}.", name_of(ignores.back().scope),
                      printable(ignores.back().value), visit.shop())};
}

/// The suggestions from the percentage in `id` on.
static std::vector<SureSuggestion> suggestions_asked_for(Visit& visit) {
  const auto percent = parse_integer(visit["id"]);
  if (!percent || percent < 50 || percent > 100) {
    throw PageError(400, "The least confidence is a percentage from 50 to 100.");
  }
  return sure_suggestions(visit.store(), visit.settings(), visit.shop_or_all(),
                          static_cast<float>(*percent) / 100, visit.now);
}

static Hash stamp_of_all(const std::vector<SureSuggestion>& suggestions) {
  Hash digest = 0;
  for (const SureSuggestion& one : suggestions) {
    digest += hash_of(one.shop, hash_of(one.offer, hash_of(one.title, hash_of(one.product))));
  }
  return digest;
}

Preview preview_accept(Visit& visit) {
  constexpr std::size_t most_shown = 50;
  const std::vector<SureSuggestion> all = suggestions_asked_for(visit);
  PageData more;
  more.list("suggestions", std::span(all).last(std::min(all.size(), most_shown)),
            [](const SureSuggestion& one) {
              return PageData()
                  .text("percent", fmt::format("{:.0f}", 100 * one.confidence))
                  .text("link", offer_link(one.shop, one.offer))
                  .text("title", printable(one.title))
                  .text("product_link", product_link(one.product))
                  .text("product_title", printable(one.product_title));
            });
  return {fmt::format("Accept the suggestions from {}% up", visit["id"]),
          all.empty() ? "" : "Accept " + counted(std::ssize(all), "suggestion"),
          {all.empty() ? "No suggestion is that sure."
                       : fmt::format("Each of these offers is pinned to its best candidate, and appears on "
                                     "that product's page. {}",
                                     all.size() > most_shown ? "The least sure ones are below."
                                                             : "They are all below.")},
          {{"shown_suggestions", std::to_string(stamp_of_all(all))}},
          more};
}

ActionNotice accept_all(Visit& visit) {
  std::vector<SureSuggestion> all = suggestions_asked_for(visit);
  if (all.empty() || std::to_string(stamp_of_all(all)) != visit["shown_suggestions"]) {
    throw RequestError("The suggestions have changed since the preview, so none was accepted.");
  }
  const LoadResult loaded =
      accept_suggestions(visit.store(), visit.settings(), std::move(all), visit.signature(), visit.now);
  return {fmt::format("Accepted {}.{}", counted(loaded.decisions, "suggestion"),
                      loaded.refused.empty()
                          ? ""
                          : fmt::format(" {} left out. {}", loaded.refused.size(), loaded.refused.front()))};
}

}  // namespace pricefeed::web
