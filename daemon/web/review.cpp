#include "review/review.hpp"

#include <cmath>

#include "inspect/suspects.hpp"
#include "model/request_error.hpp"
#include "operate/match_decisions.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t offers_per_page = 25;

/// `place` is where the steps that have a page of their own come back to.
PageData item_of(const Visit& visit, const ArticleOffers& offers, const Pairs& place) {
  const Unmatched& item = offers.front();
  const Offer offer = as_published(item.offer, visit.now);
  PageData data;
  add_stamp(data, item.stamp)
      .text("shop", item.shop)
      .text("id", offer.id)
      .text("link", offer_link(item.shop, offer.id))
      .text("title", printable(offer.title, 300));
  data.text("brand", printable(offer.brand))
      .text("price", price_text(offer))
      .text("url", web_link(offer.url))
      .text("why", item.why)
      .flag("was_pinned", item.was_pinned);
  data.list("alike", std::span(offers).subspan(1), [](const Unmatched& one) {
    return PageData()
        .text("alike_shop", one.shop)
        .text("alike_id", one.offer.id)
        .text("alike_link", offer_link(one.shop, one.offer.id));
  });
  data.text("create_link", link(step_link("create", item.shop, offer.id), place))
      .text("ignore_link", link(step_link("ignore", item.shop, offer.id), place));
  return data.list("candidates", item.suggestions, [&](const Suggestion& one) {
    return PageData()
        .number("key", &one - item.suggestions.data() + 1)
        .text("product", one.product.id)
        .text("shown_product", std::to_string(stamp_of(one.product)))
        .text("product_link", product_link(one.product.id))
        .text("product_title", printable(one.product.title, 300))
        .number("percent", std::lround(100 * one.confidence))
        .text("evidence", one.evidence);
  });
}

/// The visitor's own decision that the address names, for as long as it is the last about its offer.
std::optional<PageData> done_of(Visit& visit) {
  Store& store = visit.store();
  const Transaction snapshot = store.snapshot();
  const auto feed = store.feeds().find(visit["of"]);
  const auto last = feed ? store.overrides().last_match_of(feed->key, visit["id"]) : std::nullopt;
  if (!last || last->number != parse_integer(visit["done"]) || last->by.who != visit.grant.who()) {
    return std::nullopt;
  }
  const bool is_pin = last->action == Action::match_pin;
  if (is_pin && store.records().head(feed->key, last->offer).value_or(Head{}).match != MatchKind::pin) {
    return std::nullopt;  // It has lapsed.
  }
  PageData done;
  add_stamp(done, OfferStamp::of(store, feed->key, last->offer)).number("entry", last->number);
  const auto suspect = suspect_of(store, *feed, last->offer, visit.now);
  done.text("withheld", suspect && suspect->is_withheld ? suspect->in_words() : "");
  done.flag("is_pin", is_pin)
      .flag("is_forbid", last->action == Action::match_forbid)
      .flag("is_undo", last->action == Action::match_undo);
  return done.text("shop", feed->name)
      .text("id", last->offer)
      .text("product", last->detail)
      .text("product_link", product_link(last->detail));
}

HttpResponse review_page(Visit& visit, const std::string& shop, std::string_view refusal = "") {
  const auto done = done_of(visit);
  // An offer that was just decided about, and is still unmatched, keeps its place. The next key is then still
  // about it.
  const auto stays =
      done ? std::optional(KeptPlace{
                 visit["of"], visit["id"],
                 static_cast<std::size_t>(std::max<std::int64_t>(0, parse_integer(visit["at"]).value_or(0)))})
           : std::nullopt;
  const ListPage list(visit, "page", offers_per_page, "/review", {{"shop", shop}});
  const ListPage missing(visit, "missing", offers_per_page, "/review", {{"shop", shop}});
  const Review review = review_offers(visit.store(), visit.settings(),
                                      {.shop = shop,
                                       .offset = static_cast<std::size_t>(list.offset()),
                                       .limit = offers_per_page,
                                       .missing_offset = static_cast<std::size_t>(missing.offset()),
                                       .kept_place = stays,
                                       .stop = visit.options().stop},
                                      visit.now);
  if (review.articles.empty() && list.offset() > 0 && refusal.empty()) {
    return redirect(
        link("/review", {{"shop", shop}, {"done", visit["done"]}, {"of", visit["of"]}, {"id", visit["id"]}}));
  }
  missing.check_exists(review.missing.empty());
  PageData page = list.pager(review.has_more);
  page.text("only_shop", shop)
      .text("page", visit["page"])
      .text("at", visit["at"])
      .section("done", done)
      .text("refusal", refusal)
      .flag("has_catalog",
            visit.store().feeds().catalog().offers > 0 || visit.settings().site.grows_catalog());
  page.text("unmatched", counted(review.unmatched, "unmatched offer"))
      .text("unranked", review.unranked > 0 ? grouped(review.unranked) : "");
  page.list("items", review.articles, [&](const ArticleOffers& offers) {
    return item_of(visit, offers,
                   {{"from", "review"},
                    {"only_shop", shop},
                    {"page", visit["page"]},
                    {"at", std::to_string(&offers - review.articles.data())}});
  });
  page.section("missing_pages", missing.pager(review.has_more_missing));
  page.list("missing", review.missing, [](const MissingProduct& one) {
    return PageData()
        .text("gtin", one.example.gtin)
        .text("title", printable(one.example.title))
        .text("shops", listed(one.shops, 6));
  });
  return visit.show("review", "Match review", page, refusal.empty() ? 200 : 409);
}

/// Has `act` carry out the form's order, and leads back to where the review was.
template <class Act>
HttpResponse act_on_offer(Visit& visit, const Act& act) {
  MatchOrder order{.shop = visit.shop(),
                   .offer = visit["id"],
                   .product = std::string(trim(visit["product"])),
                   .by = visit.options().by,
                   .time = visit.now,
                   .shown_offer = shown_stamp(visit)};
  try {
    const Override entry = act(order);
    return redirect(link("/review", {{"shop", visit["only_shop"]},
                                     {"page", visit["page"]},
                                     {"at", visit["at"]},
                                     {"done", std::to_string(entry.number)},
                                     {"of", order.shop},
                                     {"id", entry.offer}}));
  } catch (const RequestError& error) {
    return review_page(visit, visit["only_shop"], error.what());
  }
}

}  // namespace

HttpResponse show_review(Visit& visit) {
  return review_page(visit, visit.shop_or_all());
}

HttpResponse decide(Visit& visit) {
  const auto verb = verb_named(visit["verb"]);
  if (!verb || verb == MatchOrder::Verb::clear) {
    throw PageError(400, "A decision is pin or forbid.");
  }
  return act_on_offer(visit, [&](MatchOrder& order) {
    order.verb = *verb;
    if (!visit["shown_product"].empty()) {  // A product that was typed was not shown.
      order.shown_product = visit.shown("shown_product");
    }
    return decide_match(visit.store(), visit.settings(), order);
  });
}

HttpResponse undo(Visit& visit) {
  return act_on_offer(visit, [&](const MatchOrder& order) {
    return undo_match(visit.store(), visit.settings(), order, parse_integer(visit["entry"]).value_or(0));
  });
}

}  // namespace pricefeed::web
