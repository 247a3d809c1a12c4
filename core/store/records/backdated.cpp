#include "store/records/backdated.hpp"

#include "store/sqlite/database.hpp"

namespace pricefeed {

void Backdated::add(FeedKey feed, std::string_view id, const LateVersion& version, Time now) {
  database_.execute("INSERT INTO late_versions VALUES (?, ?, ?, ?, ?, ?)", feed, id, version.number,
                    version.stamp, now, version.payload);
}

void Backdated::for_each(FeedKey feed, std::string_view id,
                         const std::function<void(const LateVersion&)>& visit) {
  Rows rows =
      database_.query("SELECT number, stamp, payload FROM late_versions WHERE feed = ? AND id = ?", feed, id);
  for (LateVersion version; rows.next(version.number, version.stamp, version.payload);) {
    visit(version);
  }
}

bool Backdated::has_any(FeedKey feed) {
  return database_.exists("SELECT 1 FROM late_versions WHERE feed = ?", feed);
}

std::int64_t Backdated::next_number(FeedKey feed, std::string_view id, std::int64_t current) {
  const auto last = database_.find<std::int64_t>(
      "SELECT max(number) FROM late_versions WHERE feed = ? AND id = ?", feed, id);
  return std::max(current, last.value_or(0)) + 1;
}

void Backdated::reassert(FeedKey feed, std::string_view id, RecordTimes stamp) {
  database_.execute("INSERT OR REPLACE INTO reassertions VALUES (?, ?, ?, ?)", feed, id,
                    std::max(stamp.time, last_reassertion(feed, id).as_of(stamp.arrived_at)),
                    stamp.arrived_at);
}

RecordTimes Backdated::last_reassertion(FeedKey feed, std::string_view id) {
  RecordTimes stamp;
  database_.query("SELECT stamp, arrived_at FROM reassertions WHERE feed = ? AND id = ?", feed, id)
      .next(stamp.time, stamp.arrived_at);
  return stamp;
}

void Backdated::prune(FeedKey feed, Time cutoff) {
  // A late version that holds its record's highest number stays, or that number would be given again.
  database_.execute(R"(
    DELETE FROM late_versions AS late WHERE feed = ?1 AND arrived_at <= ?2 AND (
      NOT EXISTS (SELECT 1 FROM private_heads h JOIN versions USING (version) WHERE feed = ?1 AND h.id = late.id AND number < late.number)
      OR EXISTS (SELECT 1 FROM late_versions WHERE feed = ?1 AND id = late.id AND number > late.number)))",
                    feed, cutoff);
  database_.execute(R"(
    DELETE FROM reassertions WHERE feed = ?1 AND stamp <= ?2
    AND NOT EXISTS (SELECT 1 FROM private_heads WHERE feed = ?1 AND id = reassertions.id))",
                    feed, cutoff);
}

}  // namespace pricefeed
