#include "store/feeds/feeds.hpp"

#include <array>

#include "model/report_json.hpp"
#include "store/market/price_bands.hpp"
#include "store/sqlite/database.hpp"

#define SELECT_FEEDS                                                                                         \
  "SELECT feed, name, offers, matched, checksum, charset, size, ended_mid_line, confirmed_at, "              \
  "changed_at, expire_after, last_run, failures, successes, paused, snoozed_until, polled_at, retry_after, " \
  "read_whole_at, is_free, streamed_as_expired, fingerprint, silent_ms, "                                    \
  "without_title, without_link, sold_out, implausible_below, implausible_above, told_of_withheld_at, "       \
  "reading, file_date, display_name, history_from, without_gtin, without_shipping, known_since, moved FROM " \
  "feeds "

namespace pricefeed {
namespace {

/// The column is NULL until something is accepted, so a push needs a value of its own there.
constexpr std::string_view checksum_of_push = "pushed";

/// By the number in `doubts.kind`.
constexpr std::array doubt_kinds{&KnownDoubts::standing, &KnownDoubts::settled, &KnownDoubts::judged_fields,
                                 &KnownDoubts::read_by};

std::optional<FeedState> next_feed(Rows& rows) {
  FeedState feed;
  AcceptedFile file;
  if (!rows.next(feed.key, feed.name, feed.offers, feed.matched, file.checksum, file.charset, file.size,
                 file.ended_mid_line, feed.confirmed_at, feed.changed_at, feed.expire_after, feed.last_run,
                 feed.failures, feed.successes, feed.paused, feed.snoozed_until, feed.polled_at,
                 feed.retry_after, feed.read_whole_at, feed.is_free, feed.streamed_as_expired,
                 file.fingerprint, feed.silent_for, feed.gaps.without_title, feed.gaps.without_link,
                 feed.gaps.sold_out, feed.implausible.below, feed.implausible.above, feed.told_of_withheld_at,
                 file.reading, file.date, feed.display_name, feed.history_from, feed.gaps.without_gtin,
                 feed.gaps.without_shipping, feed.known_since, feed.moved)) {
    return std::nullopt;
  }
  if (!file.checksum.empty()) {
    file.checksum = file.checksum == checksum_of_push ? "" : file.checksum;
    feed.accepted = file;
  }
  return feed;
}

}  // namespace

std::optional<FeedState> Feeds::find(std::string_view name) {
  Rows rows = database_.query(SELECT_FEEDS "WHERE name = ?", name);
  return next_feed(rows);
}

FeedState Feeds::at(FeedKey feed) {
  Rows rows = database_.query(SELECT_FEEDS "WHERE feed = ?", feed);
  return next_feed(rows).value();
}

std::vector<FeedKey> Feeds::keys_from(FeedKey first) {
  return database_.all<FeedKey>("SELECT feed FROM feeds WHERE feed >= ? ORDER BY feed", first);
}

std::vector<FeedState> Feeds::all(bool with_free) {
  std::vector<FeedState> feeds;
  Rows rows = database_.query(SELECT_FEEDS "WHERE ? OR NOT is_free ORDER BY name", with_free);
  while (auto feed = next_feed(rows)) {
    feeds.push_back(std::move(*feed));
  }
  return feeds;
}

std::set<std::string> Feeds::paused() {
  std::set<std::string> names;
  Rows rows = database_.query("SELECT name FROM feeds WHERE paused");
  for (std::string name; rows.next(name);) {
    names.insert(name);
  }
  return names;
}

FeedState Feeds::create(std::string_view name, bool is_free) {
  database_.execute("INSERT OR IGNORE INTO feeds (name, is_free) VALUES (?, ?)", name, is_free);
  PriceBands(store_).start_if_needed();
  return find(name).value();
}

FeedState Feeds::state_of(std::string_view name) {
  FeedState blank;
  blank.name = name;
  return find(name).value_or(blank);
}

void Feeds::accept(FeedKey feed, const AcceptedFile& file, Gaps gaps, std::optional<Time> changed_at) {
  database_.execute(R"(
      UPDATE feeds SET checksum = ?, charset = ?, size = ?, ended_mid_line = ?, fingerprint = ?,
                       without_title = ?, without_link = ?, sold_out = ?, without_gtin = ?, without_shipping = ?,
                       reading = ?, file_date = ?, changed_at = coalesce(?, changed_at)
      WHERE feed = ?)",
                    file.was_pushed() ? checksum_of_push : std::string_view(file.checksum), file.charset,
                    file.size, file.ended_mid_line, file.fingerprint, gaps.without_title, gaps.without_link,
                    gaps.sold_out, gaps.without_gtin, gaps.without_shipping, file.reading, file.date,
                    changed_at, feed);
  database_.execute(
      "UPDATE runs SET size = ?, ended_mid_line = ? WHERE run = (SELECT last_run FROM feeds WHERE feed = ?)",
      file.size, file.ended_mid_line, feed);
}

void Feeds::confirm(FeedKey feed, Time time) {
  database_.execute("UPDATE feeds SET confirmed_at = ?, silent_ms = 0 WHERE feed = ?", time, feed);
}

bool Feeds::set_paused(FeedKey feed, bool is_paused) {
  return database_.execute(
             "UPDATE feeds SET paused = ?1, moved = iif(?1, moved, max(moved, 0)) WHERE feed = ?2 AND paused "
             "<> ?1",
             is_paused, feed) > 0;
}

void Feeds::set_moved_out(FeedKey feed) {
  database_.execute("UPDATE feeds SET paused = 1, moved = -1 WHERE feed = ?", feed);
}

bool Feeds::snooze(FeedKey feed, Time until) {
  return database_.execute("UPDATE feeds SET snoozed_until = ?1 WHERE feed = ?2 AND snoozed_until IS NOT ?1",
                           until, feed) > 0;
}

void Feeds::store_settings(FeedKey feed, std::string_view display_name, Seconds expire_after,
                           MarketLimits implausible, Time now) {
  const FeedState before = at(feed);
  database_.execute(
      "UPDATE feeds SET display_name = ?, expire_after = ?, implausible_below = ?, implausible_above = ? "
      "WHERE feed = ?",
      display_name, before.lasting_for(expire_after, now), implausible.below, implausible.above, feed);
  if (implausible != before.implausible && before.offers > 0) {
    PriceBands(store_).mark_all_due();
  }
}

void Feeds::note_told_of_withheld(FeedKey feed, Time time) {
  database_.execute("UPDATE feeds SET told_of_withheld_at = ? WHERE feed = ?", time, feed);
}

std::int64_t Feeds::count_shops() {
  return database_.count("SELECT count(*) FROM feeds WHERE name <> 'catalog' AND NOT is_free");
}

void Feeds::add_silence(FeedKey feed, Time confirmed_at, std::chrono::milliseconds span) {
  database_.execute("UPDATE feeds SET silent_ms = silent_ms + ? WHERE feed = ? AND confirmed_at = ?", span,
                    feed, confirmed_at);
}

void Feeds::reclaim(FeedKey feed) {
  database_.execute(R"(
    UPDATE feeds SET is_free = 0 WHERE feed = ?1 AND NOT EXISTS (SELECT 1 FROM private_heads WHERE feed = ?1 AND digest IS NOT NULL))",
                    feed);
  PriceBands(store_).start_if_needed();
}

std::optional<Verdict> Feeds::verdict(FeedKey feed) {
  Verdict verdict;
  std::string_view report;
  Rows rows = database_.query(
      R"(
    SELECT checksum, charset, etag, last_modified, received_at, fingerprint, generation, valid_until, report, sent
    FROM verdicts WHERE feed = ?)",
      feed);
  if (!rows.next(verdict.checksum, verdict.charset, verdict.validators.etag, verdict.validators.last_modified,
                 verdict.validators.received_at, verdict.fingerprint, verdict.generation, verdict.valid_until,
                 report, verdict.validators.sent)) {
    return std::nullopt;
  }
  verdict.report = from_stored_json(report);
  return verdict;
}

void Feeds::save_verdict(FeedKey feed, const Verdict& verdict) {
  database_.execute("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", feed,
                    verdict.checksum, verdict.charset, verdict.validators.etag,
                    verdict.validators.last_modified, verdict.fingerprint, verdict.generation,
                    verdict.valid_until, to_stored_json(verdict.report), verdict.validators.received_at,
                    verdict.validators.sent);
}

void Feeds::expire_verdict(FeedKey feed) {
  database_.execute("UPDATE verdicts SET valid_until = 0 WHERE feed = ?", feed);
}

void Feeds::clear_verdict(FeedKey feed) {
  database_.execute("DELETE FROM verdicts WHERE feed = ?", feed);
}

std::vector<std::string> Feeds::source_fields(FeedKey feed) {
  return database_.all<std::string>("SELECT name FROM source_fields WHERE feed = ? ORDER BY name", feed);
}

void Feeds::save_source_fields(FeedKey feed, const std::vector<std::string>& names) {
  if (names != source_fields(feed)) {
    database_.execute("DELETE FROM source_fields WHERE feed = ?", feed);
    for (const std::string& name : names) {
      database_.execute("INSERT INTO source_fields VALUES (?, ?)", feed, name);
    }
  }
}

KnownDoubts Feeds::doubts(FeedKey feed) {
  KnownDoubts doubts;
  std::size_t kind = 0;
  std::string name;
  for (auto rows = database_.query("SELECT kind, name FROM doubts WHERE feed = ?", feed);
       rows.next(kind, name);) {
    (doubts.*doubt_kinds.at(kind)).insert(name);
  }
  return doubts;
}

void Feeds::save_doubts(FeedKey feed, const KnownDoubts& known) {
  if (known == doubts(feed)) {
    return;
  }
  database_.execute("DELETE FROM doubts WHERE feed = ?", feed);
  for (std::size_t kind = 0; kind < doubt_kinds.size(); ++kind) {
    for (const std::string& name : known.*doubt_kinds.at(kind)) {
      database_.execute("INSERT INTO doubts VALUES (?, ?, ?)", feed, kind, name);
    }
  }
}

std::vector<std::string> Feeds::currencies(FeedKey feed) {
  return database_.all<std::string>(R"sql(
    SELECT DISTINCT currency FROM versions
    WHERE version IN (SELECT version FROM private_heads WHERE digest IS NOT NULL AND feed = ? LIMIT 100))sql",
                                    feed);
}

PeakOffers Feeds::high_since(FeedKey feed, Time since) {
  PeakOffers high;
  database_
      .query("SELECT offers, until FROM highs WHERE feed = ? AND until > ? ORDER BY offers DESC, until DESC",
             feed, since)
      .next(high.offers, high.until);
  return high;
}

void Feeds::add_high(FeedKey feed, PeakOffers high) {
  database_.execute("INSERT INTO highs VALUES (?, ?, ?)", feed, high.until, high.offers);
}

void Feeds::forget_highs(FeedKey feed, Time up_to) {
  database_.execute("DELETE FROM highs WHERE feed = ? AND until <= ?", feed, up_to);
}

Generations Feeds::generations() {
  Generations generations;
  database_.query("SELECT commits, catalog FROM site").next(generations.commits, generations.catalog);
  return generations;
}

std::vector<FeedKey> Feeds::shops_changed_after(std::int64_t commits) {
  return database_.all<FeedKey>(
      "SELECT feed FROM feeds WHERE revision > ? AND name <> 'catalog' AND NOT is_free", commits);
}

Counts Feeds::site_counts() {
  Counts counts;
  database_.query("SELECT sum(offers), sum(matched) FROM feeds WHERE name <> 'catalog'")
      .next(counts.offers, counts.matched);
  return counts;
}

}  // namespace pricefeed
