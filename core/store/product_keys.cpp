#include "store/product_keys.hpp"

#include "store/database.hpp"

namespace pricefeed {
namespace {

void visit_all(Rows&& rows, const ProductKeys::Visit& visit) {
  MatchKey key = 0;
  for (std::string_view product; rows.next(key, product);) {
    visit(key, product);
  }
}

}  // namespace

void ProductKeys::for_each(const Visit& visit) {
  visit_all(database_.query("SELECT key, product_id FROM product_keys"), visit);
}

void ProductKeys::for_each_with(MatchKey key, const Visit& visit) {
  visit_all(database_.query("SELECT key, product_id FROM product_keys WHERE key = ?", key), visit);
}

void ProductKeys::add(MatchKey key, std::string_view product) {
  database_.execute("INSERT INTO product_keys VALUES (?, ?)", key, product);
}

void ProductKeys::remove(MatchKey key, std::string_view product) {
  database_.execute("DELETE FROM product_keys WHERE key = ? AND product_id = ?", key, product);
}

void ProductKeys::advance_generation() {
  database_.execute("UPDATE site SET catalog = catalog + 1");
}

}  // namespace pricefeed
