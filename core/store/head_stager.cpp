#include "store/head_stager.hpp"

#include <algorithm>
#include <thread>
#include <vector>

#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {

bool HeadStager::outnumber_the_site(std::int64_t heads) {
  return heads >= 20'000 &&
         database_.find<int>("SELECT 3 * total(offers) < ? FROM feeds WHERE name <> 'catalog'", heads) == 1;
}

bool HeadStager::is_first_commit() {
  return database_.find<int>("SELECT shelf IS NULL FROM feeds WHERE feed = ?", feed_) == 1;
}

// A feed joins the newest shelf if that has room. Shelves grow with the site, so that their number grows
// slowly.
std::int64_t HeadStager::find_shelf(std::int64_t heads) {
  const std::int64_t shelf = database_
                                 .find<std::int64_t>(R"(
      SELECT newest + (used > 0 AND used + ? > max(100000, site / 16)) FROM (
        SELECT newest, total(offers) FILTER (WHERE shelf = newest AND name <> 'catalog') AS used, total(offers) AS site
        FROM feeds, (SELECT max(shelf) AS newest FROM shelves)))",
                                                     heads)
                                 .value();
  database_.execute("INSERT OR IGNORE INTO shelves VALUES (?)", shelf);
  return shelf;
}

void HeadStager::insert(std::span<const Head> heads, std::int64_t shelf) {
  database_.insert_all("heads", heads, [&](const Head& head) {
    return std::tuple(feed_, head.id, head.version, head.digest, head.source_hash, head.lingers_until,
                      head.withheld, head.match.kind, head.match.product, head.keys.gtin, head.keys.part,
                      head.stored_gtin_digits(), shelf);
  });
}

StagedHeads HeadStager::stage(std::size_t count, const std::function<Head(std::size_t)>& head_at) {
  constexpr std::size_t per_transaction = 150'000;
  database_.enlarge_cache();
  StagedHeads staged;
  for (std::size_t at = 0; at < count;) {
    std::this_thread::sleep_for(
        std::chrono::milliseconds(10));  // Or it would take the lock back before a waiting writer wakes.
    Transaction transaction = store_.write(Store::Durability::lazy);
    staged.shelf = at == 0 ? find_shelf(static_cast<std::int64_t>(count)) : staged.shelf;
    for (const std::size_t end = std::min(count, at + per_transaction); at < end; ++at) {
      const Head head = head_at(at);
      insert({&head, 1}, staged.shelf);
      ++staged.offers;
      staged.matched += head.match.found() ? 1 : 0;
    }
    transaction.commit();
  }
  return staged;
}

void HeadStager::discard() {
  while (is_first_commit() && database_.find<int>("SELECT 1 FROM heads WHERE feed = ?", feed_)) {
    Transaction transaction = store_.write(Store::Durability::lazy);
    database_.execute(
        "DELETE FROM heads WHERE feed = ?1 AND id IN (SELECT id FROM heads WHERE feed = ?1 LIMIT 50000)",
        feed_);
    transaction.commit();
  }
}

}  // namespace pricefeed
