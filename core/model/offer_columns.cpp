#include "model/offer_columns.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"

namespace pricefeed {

constexpr std::string_view in_extra = "extra.";

std::vector<Cell> cells_of(const Offer& offer) {
  using Type = Cell::Type;
  const auto amount = [](std::optional<Money> money) { return money ? to_string(*money) : ""; };
  return {
      {"id", offer.id},
      {"title", offer.title},
      {"brand", offer.brand},
      {"gtin", offer.gtin},
      {"mpn", offer.mpn},
      {"price", offer.price.e4 > 0 ? to_string(offer.price) : "", Type::amount},
      {"regular_price", amount(offer.regular_price), Type::amount},
      {"currency", offer.currency},
      {"shipping", amount(offer.shipping), Type::amount},
      {"delivery_time", offer.delivery_time},
      {"availability", offer.availability},
      {"stock", offer.stock ? std::to_string(*offer.stock) : "", Type::json},
      {"condition", offer.condition},
      {"url", offer.url},
      {"image", offer.image},
      {"category", offer.category},
      {"description", offer.description},
      {"extra", offer.extra, Type::json},
  };
}

/// These were added after the columns of a published offer, and so stand last.
static std::vector<Cell> with_article_cells(std::vector<Cell> cells, const Offer& offer) {
  const auto per_unit = unit_price(offer.price, offer.content);
  cells.insert(
      cells.end(),
      {{"content", amount_text(offer.content), Cell::Type::json},
       {"content_unit", std::string(name_of(offer.content.unit))},
       {"pack_count", offer.content.count > 0 ? std::to_string(offer.content.count) : "", Cell::Type::json},
       {"unit_price", per_unit ? to_string(*per_unit) : "", Cell::Type::amount},
       {"variant_group", offer.variant_group},
       {"variant", offer.variant, Cell::Type::json}});
  return cells;
}

std::vector<Cell> cells_of(const PublishedOffer& row) {
  std::vector<Cell> cells = cells_of(row.offer);
  cells.insert(cells.begin(), {"shop", row.shop});
  cells.insert(cells.end(),
               {{"product_id", row.product_id},
                {"matched_by", row.matched_by},
                {"seller", row.offer.seller},
                {"prior_price", row.prior_price ? to_string(*row.prior_price) : "", Cell::Type::amount}});
  return with_article_cells(std::move(cells), row.offer);
}

std::string payload_of(const PublishedOffer& row) {
  return to_json(row.shop == catalog_id ? with_article_cells(cells_of(row.offer), row.offer) : cells_of(row));
}

std::vector<Cell> stored_cells_of(const Offer& offer) {
  const Sale sale = offer.sale.value_or(Sale{});
  std::vector<Cell> cells = cells_of(offer);
  cells.insert(cells.end(), {{"sale_price", offer.sale ? to_string(sale.price) : "", Cell::Type::amount},
                             {"sale_start", sale.start ? to_iso(*sale.start) : ""},
                             {"sale_end", sale.end ? to_iso(*sale.end) : ""},
                             {"seller", offer.seller}});
  return with_article_cells(std::move(cells), offer);
}

std::string to_json(const std::vector<Cell>& cells) {
  JsonObject object;
  for (const auto& [column, value, type] : cells) {
    type == Cell::Type::json && !value.empty() ? object.raw(column, value) : object.text(column, value);
  }
  return object.str();
}

bool is_offer_column(std::string_view name) {
  return name.starts_with(in_extra) || name == "seller" ||
         std::ranges::count(with_article_cells(cells_of(Offer{}), {}), name, &Cell::column) > 0;
}

std::vector<std::string> column_values(const Offer& offer, std::string_view name) {
  std::vector<std::string> values;
  if (name == "gtin") {
    const auto gtins = split(offer.gtin, "|");
    values.assign(gtins.begin(), gtins.end());
  } else if (!name.starts_with(in_extra)) {
    const std::vector<Cell> cells = stored_cells_of(offer);
    values.push_back(std::ranges::find(cells, name, &Cell::column)->value);
  } else if (offer.extra.starts_with('{')) {
    // Iterating over one value gives that value, and over null nothing.
    for (const auto& item : nlohmann::json::parse(offer.extra)
                                .value(std::string(name.substr(in_extra.size())), nlohmann::json())) {
      values.push_back(item.is_string() ? item.get<std::string>() : item.dump());
    }
  }
  std::erase(values, "");
  return values;
}

}  // namespace pricefeed
