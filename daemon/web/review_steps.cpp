#include "model/request_error.hpp"
#include "operate/decision_lists.hpp"
#include "operate/product_decisions.hpp"
#include "text/wording.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

// Making a product, ignoring offers, and accepting many suggestions.

static Offer offer_asked_for(Visit& visit) {
  const std::string shop = visit.shop();
  auto offer = shop != catalog_id
                   ? visit.store().records().live(visit.store().feeds().state_of(shop).key, visit["id"])
                   : std::nullopt;
  return offer ? std::move(*offer) : throw PageError(404, "There is no such offer.");
}

Preview preview_create(Visit& visit) {
  const Offer offer = offer_asked_for(visit);
  const OfferStamp stamp =
      OfferStamp::of(visit.store(), visit.store().feeds().state_of(visit.shop()).key, offer.id);
  return {
      fmt::format("Make a product of {} {}", visit.shop(), printable(offer.id, 60)),
      "Make the product",
      {"The offer gets a product page of its own. Other offers find it by this offer's GTIN, or else by its "
       "brand and part number.",
       "When the catalogue gets the same product, the offers move there."},
      {{"shown_article", std::to_string(stamp.article)}},
      PageData().section(
          "product",
          PageData().text("title", offer.title).text("brand", offer.brand).text("category", offer.category))};
}

void create_from_offer(Visit& visit) {
  Offer wanted;
  wanted.title = visit["title"];
  wanted.brand = visit["brand"];
  wanted.category = visit["category"];
  create_product(visit.store(), visit.settings(),
                 {.shop = visit.shop(),
                  .offer = visit["id"],
                  .product = "",
                  .by = visit.signature(),
                  .time = visit.now,
                  .shown_offer = OfferStamp{visit.shown("shown_article")}},
                 wanted);
}

Preview preview_ignore(Visit& visit) {
  const Offer offer = offer_asked_for(visit);
  const auto choice = [](std::string_view scope, const std::string& words) {
    return PageData().text("scope", scope).text("words", words).flag("is_chosen", scope == "offer");
  };
  PageList scopes{choice("offer", fmt::format("Only this offer, \"{}\"", printable(offer.title)))};
  for (const auto& [scope, value] : {std::pair{"brand", offer.brand}, {"category", offer.category}}) {
    if (!value.empty()) {
      scopes.push_back(choice(scope, fmt::format("All offers of {} with the {} \"{}\", present and future",
                                                 visit.shop(), scope, printable(value))));
    }
  }
  return {"Take offers out of the review",
          "Ignore",
          {"They stay online, and can still be matched by their codes."},
          {{"offer", offer.id}, {"brand", offer.brand}, {"category", offer.category}},
          PageData().list("scopes", scopes)};
}

void ignore_offers(Visit& visit) {
  const std::string chosen = visit["scope"];
  const auto scope = chosen == "brand"      ? Ignore::Scope::brand
                     : chosen == "category" ? Ignore::Scope::category
                                            : Ignore::Scope::offer;
  DecisionBatch batch(visit.store(), visit.settings(), visit.shop(), visit.now);
  batch.set_ignored({scope, visit[name_of(scope)], visit.signature(), visit.now}, true);
  batch.commit();
}

static std::vector<Ignore> ignores_asked_for(Visit& visit) {
  std::vector<Ignore> ignores =
      Ignores(visit.store())
          .covering(visit.store().feeds().state_of(visit.shop()).key, offer_asked_for(visit));
  return !ignores.empty() ? std::move(ignores) : throw RequestError("That offer is not ignored.");
}

Preview preview_unignore(Visit& visit) {
  Preview preview{"Bring offers back into the review", "Bring them back", {}};
  for (const Ignore& ignore : ignores_asked_for(visit)) {
    preview.effects.push_back(fmt::format("The {} \"{}\" of {} is no longer ignored.", name_of(ignore.scope),
                                          printable(ignore.value), visit.shop()));
  }
  return preview;
}

void unignore_offers(Visit& visit) {
  const std::vector<Ignore> ignores = ignores_asked_for(visit);
  DecisionBatch batch(visit.store(), visit.settings(), visit.shop(), visit.now);
  for (const Ignore& ignore : ignores) {
    batch.set_ignored({ignore.scope, ignore.value, visit.signature(), visit.now}, false);
  }
  batch.commit();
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
          "Accept " + counted(std::ssize(all), "suggestion"),
          {"Each of these offers is pinned to its best candidate, and appears on that product's page.",
           all.size() > most_shown ? "The least sure ones are below." : "They are all below."},
          {{"shown_suggestions", std::to_string(stamp_of_all(all))}},
          more};
}

void accept_all(Visit& visit) {
  std::vector<SureSuggestion> all = suggestions_asked_for(visit);
  if (stamp_of_all(all) != visit.shown("shown_suggestions")) {
    throw RequestError("The suggestions have changed since the preview, so none was accepted.");
  }
  if (const Loaded loaded =
          accept_suggestions(visit.store(), visit.settings(), std::move(all), visit.signature(), visit.now);
      !loaded.refused.empty()) {
    throw RequestError("{} accepted, and {} left out. {}", grouped(loaded.decisions), loaded.refused.size(),
                       loaded.refused.front());
  }
}

}  // namespace pricefeed::web
