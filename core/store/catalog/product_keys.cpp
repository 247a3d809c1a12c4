#include "store/catalog/product_keys.hpp"

#include <algorithm>

#include "model/size_parser.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

void ProductKeys::for_each(const Visit& visit) {
  MatchKey key = 0;
  std::string_view product;
  std::string_view size;
  database_.scan("SELECT 1 FROM product_keys WHERE emit(?, key, product_id, size)",
                 std::tie(key, product, size), [&] { visit(key, product, parse_size(size)); });
}

void ProductKeys::for_each_with(MatchKey key, const Visit& visit) {
  Rows rows = database_.query("SELECT product_id, size FROM product_keys WHERE key = ?", key);
  for (std::string_view product, size; rows.next(product, size);) {
    visit(key, product, parse_size(size));
  }
}

Size ProductKeys::size_under(MatchKey key) {
  return parse_size(
      database_.find<std::string>("SELECT size FROM product_keys WHERE key = ?", key).value_or(""));
}

bool ProductKeys::has_open_sizes() {
  return database_.exists("SELECT 1 FROM site WHERE has_open_sizes");
}

void ProductKeys::add(MatchKey key, std::string_view product, const Size& size) {
  database_.execute("INSERT INTO product_keys VALUES (?, ?, ?)", key, product, to_string(size));
}

void ProductKeys::remove(MatchKey key, std::string_view product) {
  database_.execute("DELETE FROM product_keys WHERE key = ? AND product_id = ?", key, product);
}

std::string ProductKeys::brand_aliases() {
  return database_.find<std::string>("SELECT brand_aliases FROM site").value_or("");
}

void ProductKeys::set_brand_aliases(std::string_view lines) {
  database_.execute("UPDATE site SET brand_aliases = ?", lines);
}

void ProductKeys::advance_generation() {
  database_.execute("UPDATE site SET catalog = catalog + 1");
}

std::vector<std::string> ProductKeys::products_with(MatchKey key) {
  return database_.all<std::string>("SELECT product_id FROM product_keys WHERE key = ?", key);
}

std::vector<std::string> ProductKeys::products_deciding(MatchKeys keys) {
  std::vector<std::string> products;
  for (const MatchKey key : deciding_keys(keys)) {
    std::ranges::move(products_with(key), std::back_inserter(products));
  }
  return products;
}

bool ProductKeys::has_own() {
  return database_.exists("SELECT 1 FROM made_products UNION ALL SELECT 1 FROM product_keys WHERE key >= ?",
                          key_for(KeyOwner::made, 1));
}

}  // namespace pricefeed
