#include "store/catalog/made_products.hpp"

#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {

static std::optional<MadeProduct> made_product_in(Rows&& rows) {
  MadeProduct product;
  return rows.next(product.id, product.key, product.origin, product.is_live) ? std::optional(product)
                                                                             : std::nullopt;
}

bool MadeProducts::has_any() {
  return database_.exists("SELECT 1 FROM made_products");
}

std::int64_t MadeProducts::count_live() {
  return database_.count("SELECT count(*) FROM made_products WHERE is_live");
}

std::optional<MadeProduct> MadeProducts::find(std::string_view id) {
  return made_product_in(database_.query("SELECT * FROM made_products WHERE product_id = ?", id));
}

std::optional<MadeProduct> MadeProducts::with_key(MatchKey key) {
  return made_product_in(
      database_.query("SELECT * FROM made_products WHERE key = ? ORDER BY is_live DESC", key));
}

std::vector<MatchKey> MadeProducts::all_keys() {
  return database_.all<MatchKey>("SELECT key FROM made_products WHERE key <> 0");
}

std::vector<std::string> MadeProducts::grouped_ids() {
  return database_.all<std::string>(
      "SELECT product_id FROM made_products WHERE key = 0 AND origin = 3 AND is_live ORDER BY 1");
}

bool MadeProducts::has_grouped() {
  return database_.exists("SELECT 1 FROM made_products WHERE key = 0 AND origin = 3 AND is_live");
}

ProductEdit MadeProducts::edit_of(std::string_view id) {
  ProductEdit edit;
  auto& [title, brand, category, image] = edit.values;
  database_.query("SELECT title, brand, category, image FROM product_edits WHERE product_id = ?", id)
      .next(title, brand, category, image);
  return edit;
}

void MadeProducts::put_edit(std::string_view id, const ProductEdit& edit) {
  const auto& [title, brand, category, image] = edit.values;
  database_.execute("INSERT OR REPLACE INTO product_edits VALUES (?, ?, ?, ?, ?)", id, title, brand, category,
                    image);
}

void MadeProducts::note_deserted(std::string_view id, std::string_view heir) {
  database_.execute(
      "INSERT INTO deserted_products VALUES (?1, ?2) ON CONFLICT DO UPDATE SET heir = iif(heir IS NULL, "
      "NULL, ?2)",
      id, heir);
}

std::map<std::string, std::string> MadeProducts::deserted() {
  std::map<std::string, std::string> heirs;
  Rows rows = database_.query("SELECT * FROM deserted_products");
  for (std::string id, heir; rows.next(id, heir);) {
    heirs[id] = heir;
  }
  return heirs;
}

void MadeProducts::forget_deserted(std::string_view id, std::string_view heir) {
  database_.execute("DELETE FROM deserted_products WHERE product_id = ? AND heir IS ?", id, heir);
}

std::vector<std::string> MadeProducts::ids_in(FeedKey feed) {
  return database_.all<std::string>(
      "SELECT product_id FROM feeds CROSS JOIN made_products WHERE feed = ? AND name = 'catalog'", feed);
}

std::string MadeProducts::moved_to(std::string_view id) {
  return database_.find<std::string>("SELECT moved_to FROM product_moves WHERE product_id = ?", id)
      .value_or("");
}

std::vector<MatchKey> MadeProducts::keys_moved_to(std::string_view product) {
  return database_.all<MatchKey>(
      "SELECT key FROM product_moves CROSS JOIN made_products USING (product_id) WHERE moved_to = ? AND +key "
      "<> 0",
      product);
}

void MadeProducts::for_each_move(Position after, const VisitMove& visit) {
  Rows rows = database_.query("SELECT product_id, moved_to FROM product_moves WHERE position > ?", after);
  for (std::pair<std::string_view, std::string_view> move; rows.next(move.first, move.second);) {
    visit(move.first, move.second);
  }
}

void MadeProducts::put(const MadeProduct& product, std::string_view moved_to) {
  database_.execute("INSERT OR REPLACE INTO made_products VALUES (?, ?, ?, ?)", product.id, product.key,
                    product.origin, product.is_live);
  set_move(product.id, moved_to);
  // A redirect leads to a page, and not to another redirect.
  for (const std::string& earlier :
       moved_to.empty() ? std::vector<std::string>()
                        : database_.all<std::string>(
                              "SELECT product_id FROM product_moves WHERE moved_to = ?", product.id)) {
    set_move(earlier, earlier != moved_to ? moved_to : "");
  }
}

void MadeProducts::forget(std::string_view id) {
  database_.execute("DELETE FROM made_products WHERE product_id = ?", id);
  set_move(id, "");
}

void MadeProducts::set_move(std::string_view id, std::string_view moved_to) {
  if (moved_to != this->moved_to(id)) {
    database_.execute("INSERT OR REPLACE INTO product_moves VALUES (?, ?, ?)", id, moved_to,
                      Stream(store_).next_position());
  }
}

}  // namespace pricefeed
