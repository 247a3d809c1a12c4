#include "operate/review/review.hpp"

#include <cmath>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "web/pages.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t offers_per_page = 25;

/// `way_back` is where the steps that have a page of their own come back to.
PageData item_of(const Visit& visit, const Stamper& stamp, const ArticleOffers& offers, Pairs way_back) {
  const Unmatched& item = offers.front();
  const Offer offer = as_published(item.offer, visit.now);
  std::vector<std::string> stamps;
  for (const Unmatched& one : offers) {
    way_back.emplace_back("shown", stamps.emplace_back(stamp({one.shop, one.offer.id}, &one.offer)));
  }
  PageData data;
  data.list("stamps", stamps)
      .text("shop", item.shop)
      .text("id", offer.id)
      .text("link", offer_link(item.shop, offer.id))
      .text("title", printable(offer.title, 300))
      .flag("is_blocked", item.is_blocked);
  data.text("brand", printable(offer.brand))
      .text("price", price_text(offer))
      .text("url", web_link(offer.url))
      .text("why", item.why)
      .flag("was_pinned", item.was_pinned);
  data.list("alike", std::span(offers).subspan(1), [](const Unmatched& one) {
    return PageData()
        .flag("is_blocked", one.is_blocked)
        .text("alike_shop", one.shop)
        .text("alike_id", one.offer.id)
        .text("alike_link", offer_link(one.shop, one.offer.id));
  });
  data.text("create_link", link(step_link("create", item.shop, offer.id), way_back))
      .text("ignore_link", link(step_link("ignore", item.shop, offer.id), way_back));
  return data.list("candidates", item.suggestions, [&](const Suggestion& one) {
    return PageData()
        .number("key", &one - item.suggestions.data() + 1)
        .text("product", one.product.id)
        .text("shown_product", stamp({std::string(catalog_id), one.product.id}, &one.product))
        .text("product_link", product_link(one.product.id))
        .text("product_title", printable(one.product.title, 300))
        .number("percent", std::lround(100 * one.confidence))
        .text("evidence", one.evidence);
  });
}

std::optional<KeptPlace> kept_place_of(Visit& visit) {
  const auto deed = untold_deed(visit);
  if (!deed || !deed->keeps_place) {
    return std::nullopt;
  }
  KeptPlace kept{{}, deed->place};
  for (const Subject& offer : deed->offers) {
    kept.offers.push_back({visit.store().feeds().state_of(offer.shop).key, offer.id});
  }
  return kept;
}

}  // namespace

HttpResponse review_page(Visit& visit, const std::string& shop, std::string_view refusal) {
  const Stamper stamp(visit);
  const auto stays = kept_place_of(visit);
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
    return redirect(link("/review", {{"shop", shop}}));
  }
  missing.check_exists(review.missing.empty());
  PageData page = list.pager(review.has_more);
  page.text("only_shop", shop)
      .text("page", visit["page"])
      .text("at", visit["at"])
      .text("queue", "review")
      .text("ignored", grouped(review.ignored))
      .text("refusal", refusal)
      .flag("has_catalog",
            visit.store().feeds().catalog().offers > 0 || visit.settings().site.grows_catalog());
  page.text("unmatched", counted(review.unmatched, "unmatched offer"))
      .text("unranked", review.unranked > 0 ? grouped(review.unranked) : "");
  page.list("items", review.articles, [&](const ArticleOffers& offers) {
    const std::string place = std::to_string(&offers - review.articles.data());
    const auto is_kept = [&](const Unmatched& one) {
      return one.offer.id == stays->offers.front().id &&
             visit.store().feeds().state_of(one.shop).key == stays->offers.front().feed;
    };
    return item_of(visit, stamp, offers,
                   {{"from", "review"}, {"only_shop", shop}, {"page", visit["page"]}, {"at", place}})
        .text("place", place)
        .flag("is_kept", stays && std::ranges::any_of(offers, is_kept));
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

HttpResponse show_review(Visit& visit) {
  return review_page(visit, visit.shop_or_all());
}

}  // namespace pricefeed::web
