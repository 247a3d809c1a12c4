#include "store/old_prices.hpp"

#include <map>

#include "json/json.hpp"
#include "json/json_writer.hpp"
#include "store/sqlite/database.hpp"
#include "store/sqlite/online_offers.hpp"
#include "store/stream.hpp"
#include "text/text.hpp"

namespace pricefeed {

void OldPrices::add(std::string_view product, FeedKey feed, std::string_view id,
                    std::span<const PriceSpan> spans) {
  const std::string stored =
      database_
          .find<std::string>("SELECT days FROM old_prices WHERE product_id = ? AND feed = ? AND id = ?",
                             product, feed, id)
          .value_or("[]");
  // Only the last two entries can change, so the rest stays text.
  const std::size_t last = stored.rfind('[');
  const std::size_t tail = std::max<std::size_t>(last > 1 ? stored.rfind('[', last - 1) : 1, 1);
  std::vector<DaySpan> days;
  for (const Json last_two = Json::parse("[" + stored.substr(tail)); const Json& entry : last_two.items) {
    const auto number = [&](std::size_t at) { return parse_integer(entry.items.at(at).text).value(); };
    days.push_back({number(0), number(1), {number(2)}, entry.items.at(3).text, static_cast<int>(number(4))});
  }
  for (const PriceSpan& span : spans) {
    if (span.price.e4 > 0) {
      add_to_days(days, span);
    }
  }
  if (!days.empty()) {
    const std::string list = json_list(days, [](const DaySpan& one) {
      return fmt::format(R"([{},{},{},"{}",{}])", one.first, one.last, one.price.e4, one.currency, one.rank);
    });
    database_.execute("INSERT OR REPLACE INTO old_prices VALUES (?, ?, ?, ?)", product, feed, id,
                      stored.substr(0, tail) + list.substr(1));
  }
}

bool OldPrices::has_any(FeedKey feed) {
  return database_.find<int>("SELECT 1 FROM old_prices WHERE feed = ?", feed).has_value();
}

void OldPrices::for_each(FeedKey feed, std::string_view id, const Visit& visit) {
  Rows rows = id.empty()
                  ? database_.query("SELECT id, product_id, days FROM old_prices WHERE feed = ?", feed)
                  : database_.query("SELECT id, product_id, days FROM old_prices WHERE feed = ? AND id = ?",
                                    feed, id);
  std::string_view product;
  for (std::string_view days; rows.next(id, product, days);) {
    visit(id, product, days);
  }
}

#define REMOVED_FROM_PRODUCT ON_ANY_SHELF " AND product_id = ?1 AND digest IS NULL"

void OldPrices::hand_over(std::string_view product, std::string_view successor, Time now) {
  std::map<FeedKey, std::vector<VersionId>>
      touched;  // So that a copy elsewhere gets them under the new product.
  {
    Rows rows = database_.query(
        "SELECT feed, version FROM old_prices old CROSS JOIN heads USING (feed, id) WHERE old.product_id = "
        "?1 UNION SELECT feed, version FROM heads h WHERE " REMOVED_FROM_PRODUCT,
        product);
    for (std::pair<FeedKey, VersionId> offer; rows.next(offer.first, offer.second);) {
      touched[offer.first].push_back(offer.second);
    }
  }
  database_.execute("UPDATE OR IGNORE old_prices SET product_id = ?2 WHERE product_id = ?1", product,
                    successor);
  database_.execute("UPDATE heads AS h SET product_id = ?2 WHERE " REMOVED_FROM_PRODUCT, product, successor);
  for (const auto& [feed, versions] : touched) {
    Stream(store_).touch(feed, versions, now);
  }
}

}  // namespace pricefeed
