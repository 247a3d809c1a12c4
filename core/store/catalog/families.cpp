#include "store/catalog/families.hpp"

#include "base/os/interrupted.hpp"
#include "model/thresholds.hpp"
#include "store/catalog/articles.hpp"
#include "store/catalog/product_summaries.hpp"
#include "store/records/bookmarks.hpp"
#include "store/records/stream.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A group that so many products share is a placeholder.
constexpr std::int64_t largest_group = 500;

/// A record's new row in `variant_links`. Without a family it has none.
struct Families::Change {
  RecordNumber record;
  std::string shops_family;
  std::string product;
};

// The catalogue's own links have no shop before the slash.
std::vector<Families::Change> Families::changes_after(Position position) {
  const Transaction snapshot = store_.snapshot();
  std::vector<Change> changes;
  FeedState feed;
  StoredArticles(store_).for_each_change(position, [&](const ArticleChange& change) {
    feed = feed.key == change.feed ? feed : store_.feeds().at(change.feed);
    const Head& head = change.head;
    const bool is_product = feed.name == catalog_id;
    const std::string& product = is_product ? head.id : head.product;
    const auto group = product.empty() ? std::nullopt
                                       : database_.find<std::string>(R"(
        SELECT t.variant_group FROM versions v CROSS JOIN versions t ON t.version = coalesce(v.texts_in, v.version) WHERE v.version = ?)",
                                                                     head.version);
    const std::string family = group && !group->empty() ? (is_product ? "" : feed.name) + "/" + *group : "";
    const auto stored = database_.find<int>(
        "SELECT shops_family IS ? AND product_id IS ? FROM variant_links WHERE record = ?", family, product,
        head.record);
    if (stored ? stored == 0 : !family.empty()) {
      changes.push_back({head.record, family, product});
    }
    return true;
  });
  return changes;
}

// What the catalogue says of a product is all that counts.
std::string Families::find_members(std::set<std::string>& products) {
  std::set<std::string> groups;
  for (std::vector open(products.begin(), products.end()); !open.empty();) {
    const auto own = database_.all<std::string>(
        "SELECT DISTINCT shops_family FROM variant_links WHERE product_id = ? ORDER BY substr(shops_family, "
        "1, 1) <> '/'",
        open.back());
    open.pop_back();
    if (!own.empty() && own.front().starts_with('/')) {
      return own.front().substr(1);
    }
    for (const std::string& group : own) {
      if (placeholders_.contains(group)) {
        continue;
      }
      const auto members = groups.contains(group) ? std::vector<std::string>()
                                                  : database_.all<std::string>(R"(
          SELECT DISTINCT product_id FROM variant_links l WHERE shops_family = ? AND NOT EXISTS (
            SELECT 1 FROM variant_links WHERE product_id = l.product_id AND shops_family > '/' AND shops_family < '0') LIMIT ?)",
                                                                               group, largest_group);
      if (std::ssize(members) < largest_group) {
        groups.insert(group);
        std::ranges::copy_if(members, std::back_inserter(open),
                             [&](const std::string& member) { return products.insert(member).second; });
      } else {
        placeholders_.insert(group);
      }
    }
  }
  return groups.empty() ? "" : *groups.begin();
}

void Families::apply(std::span<const Change> changes) {
  std::set<std::string> open;
  std::set<std::string> groups;
  for (const auto& [record, family, product] : changes) {
    if (std::string group, former;
        database_
            .query("DELETE FROM variant_links WHERE record = ? RETURNING shops_family, product_id", record)
            .next(group, former)) {
      groups.insert(group);
      open.insert(former);
    }
    if (!family.empty()) {
      database_.execute("INSERT INTO variant_links VALUES (?, ?, ?)", record, family, product);
      groups.insert(family);
      open.insert(product);
    }
  }
  placeholders_.clear();
  for (const std::string& group : groups) {  // It may have become a placeholder, or ceased to be one.
    std::ranges::copy(
        database_.all<std::string>("SELECT product_id FROM variant_links WHERE shops_family = ? LIMIT ?",
                                   group, largest_group),
        std::inserter(open, open.end()));
  }
  std::set<std::string> shaken;  // These families may have fallen apart.
  std::ranges::transform(open, std::inserter(shaken, shaken.end()),
                         [&](const std::string& product) { return of(product); });
  for (const std::string& family : shaken) {
    std::ranges::copy(
        database_.all<std::string>("SELECT product_id FROM families WHERE family_id = ?", family),
        std::inserter(open, open.end()));
  }
  std::vector<VersionId> touched;
  while (!open.empty()) {
    std::set members{*open.begin()};
    const std::string family = find_members(members);
    for (const std::string& member : members) {
      set(member, family, touched);
      open.erase(member);
    }
  }
  Stream(store_).touch(store_.feeds().catalog().key, std::move(touched), system_now());
}

void Families::set(const std::string& product, const std::string& family, std::vector<VersionId>& touched) {
  if (family == of(product)) {
    return;
  }
  family.empty() ? database_.execute("DELETE FROM families WHERE product_id = ?", product)
                 : database_.execute("INSERT OR REPLACE INTO families VALUES (?, ?)", product, family);
  if (const auto head = store_.records().head(store_.feeds().catalog().key, product); head && head->digest) {
    touched.push_back(head->version);
    ProductSummaries(store_).is_enabled() ? ProductSummaries(store_).mark({product}) : void();
  }
}

std::string Families::of(std::string_view product) {
  return database_.find<std::string>("SELECT family_id FROM families WHERE product_id = ?", product)
      .value_or("");
}

void Families::refresh(const std::stop_token& stop) {
  Bookmarks bookmarks(store_, Bookmarks::Work::families);
  const Bookmark last = bookmarks.of(Bookmarks::whole_site).value_or(Bookmark{});
  const Bookmark reached{0, Stream(store_).last_position(std::nullopt)};
  if (last == reached || !database_.exists("SELECT 1 FROM site WHERE has_variants")) {
    return;
  }
  const std::vector<Change> changes = changes_after(last.position);
  for (std::span rest = changes;; throw_if_stopped(stop)) {
    Transaction transaction = store_.write(Store::Durability::lazy);
    const std::span part = rest.first(std::min(rest.size(), threshold::variants_per_transaction));
    apply(part);
    if (rest = rest.subspan(part.size()); rest.empty()) {
      bookmarks.set(Bookmarks::whole_site, reached);
      return transaction.commit();
    }
    transaction.commit();
  }
}

}  // namespace pricefeed
