#include "operate/inspect/suspects.hpp"

#include "base/text/wording.hpp"
#include "web/pages.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

namespace {

constexpr std::int64_t suspects_per_page = 25;

PageData card_of(Visit& visit, const FeedState& feed, const Suspect& suspect) {
  const Offer& offer = suspect.offer;
  PageData card;
  card.text("shop", suspect.shop)
      .text("id", offer.id)
      .text("link", offer_link(suspect.shop, offer.id))
      .text("title", printable(offer.title, 300))
      .text("url", web_link(offer.url));
  card.flag("is_withheld", suspect.is_withheld)
      .text("why", suspect.in_words())
      .text("product", suspect.product)
      .text("product_link", product_link(suspect.product));
  const StoredRecord record = visit.store().records().current(feed.key, offer.id).value();
  card.text("effect", effect_of_losing_product(visit, feed, record));
  const Subject subject{suspect.shop, offer.id, true};
  const auto deed = untold_deed(visit);
  card.list("stamps", std::array{Stamper(visit)(subject)})
      .flag("is_kept", deed && deed->keeps_place && deed->offers == std::vector{subject});
  return card.list("others", std::span(suspect.others).first(std::min<std::size_t>(suspect.others.size(), 6)),
                   [&](const Suspect::OtherPrice& other) {
                     return PageData()
                         .text("other_shop", other.shop)
                         .text("other_price", amount_text(other.price, offer.currency));
                   });
}

}  // namespace

HttpResponse suspects_page(Visit& visit, const std::string& shop, std::string_view refusal) {
  Store& store = visit.store();
  const Transaction snapshot = store.snapshot();
  const ListPage list(visit, "page", suspects_per_page, "/suspects", {{"shop", shop}});
  std::vector<Suspect> suspects = find_suspects(store, shop, visit.now, visit.options().stop);
  const auto blocked = static_cast<std::int64_t>(std::erase_if(suspects, std::mem_fn(&Suspect::is_blocked)));
  PageData page = list.paginate(suspects);
  page.text("queue", "suspects").text("only_shop", shop).text("page", visit["page"]).text("at", visit["at"]);
  page.text("refusal", refusal).text("blocked", blocked > 0 ? counted(blocked, "withheld offer") : "");
  page.list("items", suspects, [&](const Suspect& suspect) {
    return card_of(visit, store.feeds().state_of(suspect.shop), suspect)
        .number("place", &suspect - suspects.data());
  });
  return visit.show("suspects", "Suspects", page, refusal.empty() ? 200 : 409);
}

HttpResponse show_suspects(Visit& visit) {
  return suspects_page(visit, visit.shop_or_all());
}

}  // namespace pricefeed::web
