#include "store/delivery/incidents.hpp"

#include "store/sqlite/database.hpp"

namespace pricefeed {

void Incidents::note_import(FeedKey feed, const Report& report) {
  const std::string_view cause = is_accepted(report.outcome) ? "" : name_of(report.reasons.front().code);
  database_.execute(
      "UPDATE incidents SET until = ? WHERE feed = ? AND until IS NULL AND NOT is_alert AND code IS NOT ?",
      report.time, feed, cause);
  if (!cause.empty() &&
      database_.execute("UPDATE incidents SET message = ? WHERE feed = ? AND until IS NULL AND NOT is_alert",
                        report.reasons.front().what, feed) == 0) {
    database_.execute("INSERT INTO incidents VALUES (?, 0, ?, ?, ?, NULL)", feed, cause,
                      report.reasons.front().what, report.time);
  }
}

void Incidents::follow_alerts(Time now) {
  database_.execute(R"(
      UPDATE incidents SET until = ? WHERE feed IN (SELECT feed FROM feeds) AND until IS NULL AND is_alert
        AND (feed, code) NOT IN (SELECT feed, code FROM alerts JOIN feeds ON name = shop))",
                    now);
  database_.execute(R"(
      INSERT INTO incidents SELECT feed, 1, code, message, opened_at, NULL FROM alerts JOIN feeds ON name = shop
      WHERE code IN ('feed_frozen', 'offers_expired', 'supplement_broken', 'supplement_stale', 'settings_invalid')
        AND NOT EXISTS (SELECT 1 FROM incidents i WHERE i.feed = feeds.feed AND until IS NULL AND i.code = alerts.code))");
}

std::vector<Incident> Incidents::since(FeedKey feed, Time time) {
  return database_
      .query(
          "SELECT code, message, since, until FROM incidents WHERE feed = ? AND (until IS NULL OR until >= "
          "?) "
          "ORDER BY since, rowid",
          feed, time)
      .all<Incident>(&Incident::code, &Incident::message, &Incident::since, &Incident::until);
}

void Incidents::prune(FeedKey feed, Time ended_before) {
  database_.execute("DELETE FROM incidents WHERE feed = ? AND until < ?", feed, ended_before);
}

}  // namespace pricefeed
