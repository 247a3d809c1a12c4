#include "base/text/wording.hpp"
#include "import/place/matching.hpp"
#include "store/catalog/families.hpp"
#include "store/catalog/made_products.hpp"
#include "store/records/published.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t rows_per_page = 50;

Money total_of(const Offer& offer) {
  return {offer.price.e4 + offer.shipping.value_or(Money{}).e4};
}

PageData row_of(const Settings& settings, const PublishedOffer& row) {
  const Offer& offer = row.offer;
  const auto amount = [&](Money money) { return amount_text(money, offer.currency); };
  const ShopPointer shop = settings.find(row.shop);
  PageData data;
  data.text("shop", shop && !shop->name.empty() ? shop->name : row.shop)
      .text("link", offer_link(row.shop, offer.id))
      .text("title", printable(offer.title, 120));
  data.text("price", amount(offer.price))
      .text("regular_price", offer.regular_price ? amount(*offer.regular_price) : "");
  data.text("shipping", offer.shipping ? amount(*offer.shipping) : "")
      .text("total", amount(total_of(offer)))
      .text("url", web_link(offer.url));
  data.text("availability", availability_text(offer)).text("stock", offer.stock ? grouped(*offer.stock) : "");
  return data.text("condition", printable(offer.condition, 40))
      .text("matched_by", row.matched_by)
      .text("take_off_link", step_link("take-off", row.shop, offer.id));
}

PageData facts_of(const Offer& product) {
  std::string gtins = product.gtin;
  std::ranges::replace(gtins, '|', ' ');
  return PageData()
      .text("id", product.id)
      .text("link", product_link(product.id))
      .text("title", printable(product.title, 300))
      .text("brand", printable(product.brand))
      .text("gtin", printable(gtins))
      .text("mpn", printable(product.mpn));
}

}  // namespace

HttpResponse show_products(Visit& visit) {
  const ListPage list(visit, "products", rows_per_page);

  const SearchResult found = page_of_records(visit, std::string(catalog_id), visit["q"], list);
  PageData page = list.pager(found.has_more);
  page.text("q", visit["q"]).flag("is_partial", found.is_partial);
  return visit.show("products", "Products", page.list("products", found.hits, [&](const Hit& hit) {
    return facts_of(product_with(visit.store(), hit.id).value_or(Offer{}));
  }));
}

HttpResponse show_product(Visit& visit) {
  const auto product = product_with(visit.store(), visit["id"]);
  if (const std::string successor = MadeProducts(visit.store()).moved_to(visit["id"]);
      !product && !successor.empty()) {
    return redirect(product_link(successor));
  }
  if (!product) {
    throw PageError(404, "The catalogue has no such product.");
  }
  std::map<std::string, std::vector<PublishedOffer>> by_currency;
  Published(visit.store()).for_each_of_product(product->id, [&](const PublishedOffer& row) {
    by_currency[row.offer.currency].push_back(row);
  });
  PageList currencies;
  for (auto& [currency, rows] : by_currency) {
    std::ranges::stable_sort(rows, {}, [](const PublishedOffer& row) { return total_of(row.offer); });
    // Only with its shipping and in stock is an offer's total what a customer can have it for.
    const auto cheapest = std::ranges::find_if(
        rows, [](const PublishedOffer& row) { return row.offer.shipping && !is_sold_out(row.offer); });
    PageList offers = page_list(rows, [&](const PublishedOffer& row) {
      return row_of(visit.settings(), row).flag("is_cheapest", &row == std::to_address(cheapest));
    });
    PageData list = ListPage(visit, currency, rows_per_page).paginate(offers);
    currencies.push_back(list.text("currency", currency)
                             .text("count", counted(std::ssize(rows), "offer"))
                             .list("offers", offers));
  }
  PageData page = facts_of(*product);
  page.text("category", printable(product->category))
      .text("size", to_string(size_of(*product)))
      .text("image", web_link(product->image));
  page.text("family", printable(Families(visit.store()).of(product->id)))
      .flag("is_made", MadeProducts(visit.store()).find(product->id).has_value());
  page.text("edit_link", step_link("edit-product", "", product->id))
      .text("merge_link", step_link("merge-product", "", product->id));
  return visit.show("product", printable(product->title.empty() ? product->id : product->title),
                    page.list("currencies", currencies));
}

}  // namespace pricefeed::web
