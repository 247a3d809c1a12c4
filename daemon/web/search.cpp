#include <algorithm>

#include "base/text/wording.hpp"
#include "operate/inspect/status.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {

static PageData row_of_hit(Visit& visit, const Hit& hit) {
  Store& store = visit.store();
  const FeedState feed = store.feeds().state_of(hit.shop);
  const auto record = store.records().current(feed.key, hit.id);

  const bool is_live = record && !record->version.deleted;
  const std::string product = is_live ? record->head.product : "";
  const std::string_view state = !is_live && !hit.unstored_as.empty() ? std::string_view(hit.unstored_as)
                                 : record ? offline_word(record->offline_reason(feed, visit.now))
                                          : "";
  const auto verdict = store.feeds().verdict(feed.key);
  const std::string_view remark =
      verdict && verdict->report.outcome == Outcome::rejected ? "The shop's last file was rejected."
      : is_live && hit.unstored_as == name_of(Outcome::held)  ? "That is how the held import has it."
                                                              : "";

  PageData row;
  row.text("shop", hit.shop)
      .text("shop_link", shop_link(hit.shop))
      .text("id", hit.id.empty() ? "(no id)" : printable(hit.id, 200));
  row.text("link",
           link("/offer", {{"shop", hit.shop}, {"id", hit.id}, {"title", hit.id.empty() ? hit.title : ""}}));
  row.text("title", printable(hit.title, 200))
      .text("offline", state)
      .text("remark", remark)
      .text("price", is_live ? price_text(as_published(record->version.offer, visit.now)) : "");
  return row.text("product", product)
      .text("product_link", visit.grant.is_staff() ? product_link(product) : "");
}

SearchResult page_of_records(Visit& visit, const std::string& shop, const std::string& words,
                             const ListPage& page) {
  constexpr std::int64_t most_found = 10'000;
  Store& store = visit.store();
  if (!trim(words).empty()) {
    if (page.offset() >= most_found) {
      throw PageError(400, "A search lists the first 10,000. Add a word to narrow it down.");
    }
    SearchResult found = search(store, visit.settings(),
                                {.text = words,
                                 .shop = shop,
                                 .offset = static_cast<std::size_t>(page.offset()),
                                 .limit = static_cast<std::size_t>(page.size()),
                                 .is_quick = true,
                                 .stop = visit.options().stop});
    page.check_exists(found.hits.empty());
    return found;
  }
  const Transaction snapshot = store.snapshot();
  const FeedKey feed = store.feeds().state_of(shop).key;
  std::vector<std::string> ids = store.records().live_ids(feed, page.offset(), page.size() + 1);
  SearchResult result{.hits = {}, .has_more = std::ssize(ids) > page.size()};
  page.cut(ids);
  for (const std::string& id : ids) {
    result.hits.push_back({shop, id, store.records().live(feed, id).value().title, "id"});
  }
  return result;
}

PageData offer_list_of(Visit& visit, const std::string& shop, const std::string& words,
                       std::int64_t per_page) {
  const ListPage page(visit, "offers", per_page);
  const SearchResult found = page_of_records(visit, shop, words, page);
  PageData list = page.pager(found.has_more);
  std::vector<std::string> rejected;
  for (const FeedState& feed : found.hits.empty() ? visit.store().feeds().all() : std::vector<FeedState>()) {
    const auto verdict =
        shop.empty() || shop == feed.name ? visit.store().feeds().verdict(feed.key) : std::nullopt;
    verdict && verdict->report.outcome == Outcome::rejected ? rejected.push_back(feed.name) : void();
  }
  list.text("rejected", listed(rejected, 6))
      .flag("names_shops", shop.empty())
      .flag("is_partial", found.is_partial);
  return list.list("offers", found.hits, [&](const Hit& hit) { return row_of_hit(visit, hit); });
}

static PageList shops_like(Visit& visit, const std::string& words) {
  const std::vector<Probe> probes = probes_for(words, WordFit::by_start);
  PageList shops;
  for (const std::string& id : known_shops(visit.store(), visit.settings())) {
    const ShopPointer own = visit.settings().find(id);
    Offer names;
    names.id = id;
    names.title = own ? own->name : "";
    const std::vector<std::string> terms = terms_of(names);
    if (const auto probe = std::ranges::find_if(probes, [&](const Probe& one) { return one.fits(terms); });
        probe != probes.end()) {
      shops.insert(probe == probes.begin() ? shops.begin() : shops.end(),
                   PageData().text("shop", id).text("name", names.title).text("link", shop_link(id)));
    }
  }
  return shops;
}

HttpResponse show_search(Visit& visit) {
  constexpr std::int64_t offers_per_page = 25;
  const std::string words(trim(visit["q"]));
  PageData page;
  page.text("asked", words);
  if (words.empty()) {
    return visit.show("search", "Search", page);
  }
  visit.require_own_shop();
  page.section("offer_list", offer_list_of(visit, visit.grant.shop, words, offers_per_page));
  if (visit.grant.is_staff()) {
    PageList shops = shops_like(visit, words);
    page.section("shop_pages", ListPage(visit, "shops", 10).paginate(shops))

        .list("shops", shops);
    const ListPage products(visit, "products", 5);
    const SearchResult found = page_of_records(visit, std::string(catalog_id), words, products);
    page.section("product_pages", products.pager(found.has_more));
    page.list("products", found.hits, [](const Hit& hit) {
      return PageData()
          .text("id", hit.id)
          .text("title", printable(hit.title, 200))
          .text("link", product_link(hit.id));
    });
  }
  return visit.show("search", "Search: " + printable(words, 60), page);
}

}  // namespace pricefeed::web
