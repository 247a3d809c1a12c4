#include "inspect/suspects.hpp"

#include "inspect/offer_lookup.hpp"
#include "text/wording.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {

namespace {

constexpr std::int64_t suspects_per_page = 25;

PageData card_of(Visit& visit, const FeedState& feed, const Suspect& suspect) {
  const Offer& offer = suspect.offer;
  const OfferStamp stamp = OfferStamp::of(visit.store(), feed.key, offer.id);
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
  add_stamp(card, stamp).number("shown_version", record.head.version);
  return card.list("others", std::span(suspect.others).first(std::min<std::size_t>(suspect.others.size(), 6)),
                   [&](const Suspect::OtherPrice& other) {
                     return PageData()
                         .text("other_shop", other.shop)
                         .text("other_price", amount_text(other.price, offer.currency));
                   });
}

}  // namespace

HttpResponse show_suspects(Visit& visit) {
  Store& store = visit.store();
  const std::string shop = visit.shop_or_all();
  const Transaction snapshot = store.snapshot();
  const ListPage list(visit, "page", suspects_per_page, "/suspects", {{"shop", shop}});
  PageList cards;
  std::int64_t passed = 0;
  for (const Suspect& suspect : find_suspects(store, shop, visit.now, visit.options().stop)) {
    if (!suspect.is_blocked && ++passed > list.offset() && std::ssize(cards) < list.size()) {
      cards.push_back(card_of(visit, store.feeds().state_of(suspect.shop), suspect));
    }
  }
  if (cards.empty() && list.offset() > 0) {
    return redirect(link("/suspects", {{"shop", shop}, {"did", visit["did"]}}));
  }
  PageData page = list.pager(passed > list.offset() + list.size());
  page.text("only_shop", shop).text("page", visit["page"]).text("at", visit["at"]).list("items", cards);
  return visit.show("suspects", "Suspects", page);
}

}  // namespace pricefeed::web
