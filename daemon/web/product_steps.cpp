#include "base/text/wording.hpp"
#include "import/place/matching.hpp"
#include "operate/actions/product_editing.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

static Offer made_product_asked_for(Visit& visit) {
  const auto product =
      MadeProducts(visit.store()).find(visit["id"]) ? product_with(visit.store(), visit["id"]) : std::nullopt;
  return product ? *product : throw PageError(404, "There is no such made product.");
}

static ProductOrder product_order_in(Visit& visit) {
  return {visit["id"], visit.signature(), visit.now};
}

Preview preview_product_edit(Visit& visit) {
  const Offer product = made_product_asked_for(visit);
  PageData values;
  for (std::size_t at = 0; const std::string_view name : ProductEdit::names) {
    values.text(std::string(name), product.*ProductEdit::fields.at(at++));
  }
  return {
      fmt::format("Edit {}", printable(product.id)),
      "Save",
      {"What you change here stays, whatever the shops send. A box that you empty follows the shops again."},
      {},
      PageData().section("product", values.flag("is_edited", true))};
}

// A box that is left as it was shown goes on following the shops.
ActionNotice carry_out_product_edit(Visit& visit) {
  const Offer product = made_product_asked_for(visit);
  EditedValues values;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::string typed = visit[ProductEdit::names.at(at)];
    values.at(at) = typed != product.*ProductEdit::fields.at(at) ? std::optional(typed) : std::nullopt;
  }
  edit_product(visit.store(), visit.settings(), product_order_in(visit), values);
  return {"The product is changed."};
}

Preview preview_product_merge(Visit& visit) {
  const Offer product = made_product_asked_for(visit);
  return {
      fmt::format("Merge {}", printable(product.id)),
      "Merge",
      {fmt::format("The offers and the history of \"{}\" go to the other product, and its page leads there.",
                   printable(product.title))},
      {},
      PageData().flag("asks_product", true)};
}

ActionNotice carry_out_product_merge(Visit& visit) {
  const std::string into(trim(visit["into"]));
  merge_product(visit.store(), visit.settings(), product_order_in(visit), into);
  return {.words = fmt::format("The offers and the history of {} are now here.", printable(visit["id"])),
          .page = product_link(into)};
}

}  // namespace pricefeed::web
