#include "store/outages.hpp"

#include "store/sqlite/database.hpp"

namespace pricefeed {

void Outages::add(FeedKey feed, std::string_view id, Outage outage) {
  database_.execute("INSERT INTO outages VALUES (?, coalesce(?, ''), ?, ?)", feed, id, outage.since,
                    outage.until);
}

void Outages::end(FeedKey feed, std::string_view id, Time time) {
  database_.execute("UPDATE outages SET until = ? WHERE feed = ? AND id = ? AND until = ?", time, feed, id,
                    never);
}

bool Outages::has_any(FeedKey feed) {
  return database_.find<int>("SELECT 1 FROM outages WHERE feed = ?", feed).has_value();
}

std::vector<Outage> Outages::of(FeedKey feed, std::string_view id) {
  std::vector<Outage> outages;
  Rows rows = database_.query("SELECT since, until FROM outages WHERE feed = ? AND id IN ('', ?)", feed, id);
  for (Outage outage; rows.next(outage.since, outage.until);) {
    outages.push_back(outage);
  }
  return outages;
}

}  // namespace pricefeed
