#include <algorithm>

#include "inspect/status.hpp"
#include "web/offer_list.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {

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
  if (!visit.grant.is_staff() && !visit.reaches(visit.grant.shop)) {
    throw PageError(404, "There is no such shop.");
  }
  page.section("offer_list", offer_list_of(visit, visit.grant.shop, words, offers_per_page));
  if (visit.grant.is_staff()) {
    PageList shops = shops_like(visit, words);
    page.section("shop_pages", ListPage(visit, "shops", 10).cut_whole(shops))
        .flag("has_shops", !shops.empty())
        .list("shops", shops);
    const ListPage products(visit, "products", 5);
    const SearchResult found = page_of_records(visit, std::string(catalog_id), words, products);
    page.section("product_pages", products.pager(found.has_more)).flag("has_products", !found.hits.empty());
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
