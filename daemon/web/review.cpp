#include <cmath>

#include "model/text.hpp"
#include "model/wording.hpp"
#include "operate/decide.hpp"
#include "operate/request_error.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::size_t offers_per_page = 25;

/// Some seconds' worth.
constexpr std::int64_t most_ranked_at_once = 20'000;

std::string item_of(const Visit& visit, const Unmatched& item) {
  const Offer offer = as_published(item.offer, visit.now);
  JsonObject json;
  json.text("shop", item.shop)
      .text("id", offer.id)
      .text("link", offer_link(item.shop, offer.id))
      .text("title", printable(offer.title, 300));
  json.text("brand", printable(offer.brand))
      .text("price", price_text(offer))
      .text("url", web_link(offer.url))
      .text("why", item.why)
      .flag("was_pinned", item.was_pinned);
  return json
      .list("candidates", item.suggestions,
            [&](const Suggestion& one) {
              return JsonObject()
                  .number("key", &one - item.suggestions.data() + 1)
                  .text("product", one.product.id)
                  .text("product_link", product_link(one.product.id))
                  .text("product_title", printable(one.product.title, 300))
                  .number("percent", std::lround(100 * one.confidence))
                  .text("evidence", one.evidence)
                  .str();
            })
      .str();
}

/// What the last action did, so that it can be taken back.
std::string done_of(const Visit& visit) {
  const std::string verb = visit["done"];
  if (verb != "pin" && verb != "forbid" && verb != "clear") {
    return "null";
  }
  return JsonObject()
      .flag("is_" + verb, true)
      .text("shop", visit["of"])
      .text("id", visit["id"])
      .text("product", visit["product"])
      .text("product_link", product_link(visit["product"]))
      .str();
}

HttpResponse review_page(Visit& visit, const std::string& shop, std::string_view refusal = "") {
  const Review review =
      visit.backend.reviewer.review(visit.store(), visit.settings(),
                                    {shop, visit.page_number() * offers_per_page, offers_per_page,
                                     most_ranked_at_once, visit.options().stop});
  JsonObject page;
  page.text("only_shop", shop)
      .text("page", visit["page"])
      .text("at", visit["at"])
      .raw("done", done_of(visit))
      .text("refusal", refusal)
      .flag("has_catalog", review.has_catalog);
  page.text("unmatched", counted(review.unmatched, "unmatched offer"))
      .text("unranked", review.unranked > 0 ? grouped(review.unranked) : "");
  page.list("items", review.offers, [&](const Unmatched& item) { return item_of(visit, item); })
      .flag("has_missing", !review.missing.empty());
  page.list("missing", review.missing, [](const MissingProduct& one) {
    return JsonObject()
        .text("gtin", one.example.gtin)
        .text("title", printable(one.example.title))
        .text("shops", listed(one.shops, 6))
        .str();
  });
  return visit.show("review", "Match review",
                    page.raw("pager", pager_of(visit, {{"shop", shop}}, offers_per_page,
                                               static_cast<std::size_t>(review.unmatched), "/review")),
                    refusal.empty() ? 200 : 409);
}

}  // namespace

HttpResponse show_review(Visit& visit) {
  return review_page(visit, visit["shop"].empty() ? "" : visit.shop());
}

HttpResponse decide(Visit& visit) {
  const auto verb = verb_named(visit["verb"]);
  if (!verb) {
    throw PageError(400, "A decision is pin, forbid or clear.");
  }
  const std::string product(trim(visit["product"]));
  const MatchOrder order{
      *verb, visit.shop(), visit["id"], product, visit.options().by, visit.now, MatchOrder::Source::review};
  std::string id;
  try {
    id = decide_match(visit.store(), visit.settings(), order);
  } catch (const RequestError& error) {
    return review_page(visit, visit["only_shop"], error.what());
  }
  return redirect(link("/review", {{"shop", visit["only_shop"]},
                                   {"page", visit["page"]},
                                   {"at", visit["at"]},
                                   {"done", visit["verb"]},
                                   {"of", order.shop},
                                   {"id", id},
                                   {"product", product}}));
}

}  // namespace pricefeed::web
