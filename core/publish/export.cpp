#include "publish/export.hpp"

#include <array>

#include "model/json_writer.hpp"

namespace pricefeed {
namespace {

struct Cell {
  enum class Type : std::uint8_t { text, amount, literal_number, json };

  std::string_view column;
  std::string value;  ///< Empty is null.
  Type type = Type::text;
};

auto cells_of(const PublishedOffer& row) {
  using Type = Cell::Type;
  const Offer& offer = row.offer;
  const auto amount = [](std::optional<Money> money) { return money ? to_string(*money) : ""; };
  return std::to_array<Cell>({
      {"shop", row.shop},
      {"id", offer.id},
      {"title", offer.title},
      {"brand", offer.brand},
      {"gtin", offer.gtin},
      {"mpn", offer.mpn},
      {"price", amount(offer.price), Type::amount},
      {"regular_price", amount(offer.regular_price), Type::amount},
      {"currency", offer.currency},
      {"shipping", amount(offer.shipping), Type::amount},
      {"delivery_time", offer.delivery_time},
      {"availability", offer.availability},
      {"stock", offer.stock ? std::to_string(*offer.stock) : "", Type::literal_number},
      {"condition", offer.condition},
      {"url", offer.url},
      {"image", offer.image},
      {"category", offer.category},
      {"description", offer.description},
      {"extra", offer.extra, Type::json},
      {"product_id", row.product_id},
      {"matched_by", row.matched_by},
  });
}

std::string json_line(std::span<const Cell> cells) {
  JsonObject object;
  for (const auto& [column, value, type] : cells) {
    const bool is_json = type == Cell::Type::literal_number || type == Cell::Type::json;
    is_json && !value.empty() ? object.raw(column, value) : object.text(column, value);
  }
  return object.str() + '\n';
}

/// A spreadsheet runs text that starts like a formula, unless an apostrophe comes first. All text is quoted,
/// so that one which splits at semicolons finds no cell inside it.
void append_csv_text(std::string& line, std::string_view text) {
  line += text.find_first_of("=+-@\t\r") == 0 ? "\"'" : "\"";
  for (const char c : text) {
    line.append(c == '"' ? 2 : 1, c);
  }
  line += '"';
}

std::string csv_line(std::span<const Cell> cells) {
  std::string line;
  for (const auto& [column, value, type] : cells) {
    if (value.empty() || type == Cell::Type::amount || type == Cell::Type::literal_number) {
      line += value;
    } else {
      append_csv_text(line, value);
    }
    line += ',';
  }
  line.back() = '\n';
  return line;
}

std::string csv_header() {
  std::string line;
  for (const Cell& cell : cells_of({})) {
    line.append(cell.column).append(",");
  }
  line.back() = '\n';
  return line;
}

}  // namespace

void export_offers(Store& store, std::string_view shop, ExportFormat format,
                   const std::function<void(std::string_view)>& write) {
  if (format == ExportFormat::csv) {
    write(csv_header());
  }
  store.published().for_each(shop, [&](const PublishedOffer& row) {
    write(format == ExportFormat::csv ? csv_line(cells_of(row)) : json_line(cells_of(row)));
  });
}

}  // namespace pricefeed
