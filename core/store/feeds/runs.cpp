#include "store/feeds/runs.hpp"

#include "model/report_json.hpp"
#include "store/delivery/incidents.hpp"
#include "store/sqlite/database.hpp"

namespace pricefeed {
namespace {

std::optional<Report> next_report(Rows& rows) {
  RunId run = 0;
  std::string_view json;
  if (!rows.next(run, json)) {
    return std::nullopt;
  }
  Report report = from_stored_json(json);
  report.run = run;
  return report;
}

std::vector<Report> reports_in(Rows&& rows) {
  std::vector<Report> reports;
  while (auto report = next_report(rows)) {
    reports.push_back(std::move(*report));
  }
  return reports;
}

}  // namespace

RunId Runs::add(FeedKey feed, const Report& report) {
  return database_.insert(
      "INSERT INTO runs SELECT NULL, feed, ?, ?, size, ended_mid_line, ? FROM feeds WHERE feed = ?",
      report.time, name_of(report.outcome), to_stored_json(report), feed);
}

RunId Runs::add_import(FeedKey feed, const Report& report) {
  const RunId run = add(feed, report);
  database_.execute(
      "UPDATE feeds SET last_run = ?, failures = ? * (failures + 1), successes = ? * (successes + 1) WHERE "
      "feed = ?",
      run, report.outcome == Outcome::failed, is_accepted(report.outcome), feed);
  Incidents(store_).note_import(feed, report);
  return run;
}

void Runs::note_poll(FeedKey feed, const Report& report, std::optional<Time> read_whole_at) {
  database_.execute(
      "UPDATE feeds SET polled_at = ?, retry_after = ?, read_whole_at = coalesce(?, read_whole_at) WHERE "
      "feed = ?",
      report.time, report.retry_after, read_whole_at, feed);
}

std::optional<Report> Runs::find(FeedKey feed, RunId run) {
  Rows rows = database_.query("SELECT run, report FROM runs WHERE feed = ? AND run = ?", feed, run);
  return next_report(rows);
}

void Runs::read_file_size(RunId run, AcceptedFile& file) {
  database_.query("SELECT size, ended_mid_line FROM runs WHERE run = ?", run)
      .next(file.size, file.ended_mid_line);
}

std::vector<Runs::Size> Runs::trend(FeedKey feed, std::int64_t most) {
  return database_
      .query(R"(
    SELECT time, json_extract(report, '$.offers'), json_extract(report, '$.matched') FROM runs WHERE run IN (
      SELECT run FROM (SELECT run FROM runs WHERE feed = ?1 AND outcome = 'published' ORDER BY run DESC LIMIT ?2) UNION
      SELECT max(run) FROM runs WHERE feed = ?1 AND outcome = 'unchanged')
    ORDER BY time, run)",
             feed, most)
      .all<Size>(&Size::time, &Size::offers, &Size::matched);
}

#define RECENT_RUNS                                                                                          \
  "SELECT run FROM (SELECT run FROM runs WHERE feed = ?1 ORDER BY run DESC LIMIT ?2) UNION "                 \
  "SELECT run FROM (SELECT run FROM runs WHERE feed = ?1 AND outcome = 'published' ORDER BY run DESC LIMIT " \
  "?2)"

std::vector<Report> Runs::recent(FeedKey feed, std::int64_t most) {
  return reports_in(database_.query(
      "SELECT run, report FROM runs WHERE run IN (" RECENT_RUNS ") ORDER BY run DESC", feed, most));
}

std::vector<Report> Runs::earlier(FeedKey feed, std::int64_t recent, std::int64_t offset, std::int64_t most) {
  return reports_in(
      database_.query("SELECT run, report FROM runs WHERE feed = ?1 AND run NOT IN (" RECENT_RUNS
                      ") ORDER BY run DESC LIMIT ?3 OFFSET ?4",
                      feed, recent, most, offset));
}

}  // namespace pricefeed
