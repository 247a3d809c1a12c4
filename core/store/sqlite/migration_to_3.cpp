#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "base/os/log.hpp"
#include "store/sqlite/database.hpp"
#include "store/sqlite/schema.hpp"

namespace pricefeed {

// Format 2 worked an offer's past out from its versions, holds and outages whenever it was asked. This does
// so one last time, and stores the result as spans. Like every step, it uses no rule of the program's own,
// which may change.

namespace {

constexpr const char* tables_of_3 = R"sql(
ALTER TABLE site ADD COLUMN next_span INTEGER NOT NULL DEFAULT 1;
ALTER TABLE site ADD COLUMN has_price_bands INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN shelf_room INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN has_variants INTEGER NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN has_open_sizes INTEGER NOT NULL DEFAULT 0;
ALTER TABLE product_keys ADD COLUMN size TEXT;
-- The keys get their sizes when they are made again, which other names for the brands bring about.
UPDATE site SET has_open_sizes = 1, brand_aliases = coalesce(brand_aliases, '') || char(10) WHERE EXISTS (SELECT 1 FROM product_keys);
DROP TABLE IF EXISTS product_summaries;
DROP TABLE IF EXISTS replaced_decisions;
ALTER TABLE feeds ADD COLUMN known_since INTEGER;
ALTER TABLE feeds ADD COLUMN unbanded_from INTEGER;
ALTER TABLE feeds ADD COLUMN moved INTEGER NOT NULL DEFAULT 0;
UPDATE feeds SET known_since = (SELECT min(committed_at) FROM batches WHERE feed = feeds.feed);
DROP INDEX IF EXISTS block_overrides;
DROP INDEX IF EXISTS heads_by_product;
DROP INDEX IF EXISTS heads_by_gtin;
ALTER TABLE overrides DROP COLUMN position;
ALTER TABLE heads RENAME TO heads_of_2;
ALTER TABLE versions RENAME TO versions_of_2;
DROP TABLE IF EXISTS review_queue)sql";

constexpr const char* rows_of_3 = R"sql(
DELETE FROM bookmarks WHERE work = 1;  -- The review is ranked anew.
INSERT INTO holds SELECT version, iif(withheld_from IS NULL, 0, iif(withheld_in_sale, 2, 3)), coalesce(withheld_from, 0),
    coalesce(prices, 0), coalesce(m.price, 0),
    coalesce(since, (SELECT committed_at FROM batches WHERE first_version <= version ORDER BY first_version DESC), 0)
  FROM versions_of_2 LEFT JOIN (SELECT * FROM market_holds WHERE lifted_at IS NULL) m USING (version)
  WHERE withheld_from IS NOT NULL OR prices IS NOT NULL)sql";

constexpr const char* rest_of_3 = R"sql(
INSERT OR IGNORE INTO stale_products SELECT id FROM feeds JOIN records USING (feed) WHERE name = 'catalog' AND (SELECT has_categories FROM site);
DROP TABLE heads_of_2;
DROP TABLE versions_of_2;
DROP TABLE market_holds;
DROP TABLE outages;
DROP TABLE old_prices;
ALTER TABLE batches DROP COLUMN is_rolled_back;
ALTER TABLE batches ADD COLUMN first_span INTEGER;
ALTER TABLE batches ADD COLUMN end_span INTEGER;
ALTER TABLE feeds DROP COLUMN shelf;
UPDATE site SET next_span = 1 + coalesce((SELECT max(span) FROM spans), 0))sql";

using Number = std::int64_t;
constexpr Number end_of_time = Number{1} << 40;
constexpr Number one_day = 86400;

/// Tells of each tenth of a step that takes long enough to be waited for.
class StepProgress {
 public:
  StepProgress(const char* doing, Number total) : doing_(doing), total_(total) {}

  void add(Number count) {
    const Number tenths = 10 * done_ / std::max<Number>(total_, 1);
    if (done_ += count; total_ >= 10'000 && 10 * done_ / total_ > tenths) {
      log::warn("",
                fmt::format("the database is being upgraded: {} {}%", doing_, 10 * (10 * done_ / total_)));
    }
  }

 private:
  const char* doing_;
  Number total_;
  Number done_ = 0;
};

struct MigratedSpan {
  Number since = 0;
  Number price = 0;
  std::string currency{};
  Number rank = 0;
  Number run = 0;
  Number prior = 0;
  bool starts_article = false;
  Number ahead_for = 0;
};

/// The spans come the oldest first. Returns the id of the last.
Number insert_spans(Database& database, const std::vector<MigratedSpan>& spans) {
  Number previous = 0;
  for (const MigratedSpan& span : spans) {
    previous =
        database.insert("INSERT INTO spans VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL, 1, ?, 0, nullif(?, 0))",
                        previous, span.since, span.price, span.currency, span.rank, span.run, span.prior,
                        span.starts_article, span.ahead_for);
  }
  return previous;
}

/// Reads an offer's past as the views of format 2 did.
class Format2History {
 public:
  explicit Format2History(Database& database) : database_(database) {}

  std::vector<MigratedSpan> spans_of(Number record, const std::string& id, Number current,
                                     Number lingers_until) {
    outages_ = {{lingers_until, end_of_time}};
    Rows rows = database_.query("SELECT since, until FROM outages WHERE feed = ? AND id IN ('', ?)",
                                record >> 32, id);
    for (std::pair<Number, Number> outage; rows.next(outage.first, outage.second);) {
      outages_.push_back(outage);
    }
    std::vector<VersionOf2> chain;
    for (VersionOf2 version{.previous = current}; load(version.previous, version);) {
      chain.push_back(version);
    }
    spans_.clear();
    for (std::size_t at = chain.size(); at-- > 0;) {
      VersionOf2& version = chain[at];
      version.is_skipped = version.is_skipped && at > 0;  // A rollback has found the current one right.
      add(version, at > 0 ? chain[at - 1].since : end_of_time, version.id == chain[0].article_since,
          at == 0 ? record : 0);
    }
    return spans_;
  }

 private:
  struct VersionOf2 {
    Number id = 0, previous = 0, since = 0, run = 0, price = 0, sale_price = 0, sale_start = 0, sale_end = 0,
           rank = 0;
    Number absurd = 0, implausible = 0, held_since = 0, lifted_at = 0, prior = 0, prior_in_sale = 0,
           prior_after_sale = 0, article_since = 0;
    std::string currency{};
    bool is_deleted = false, is_skipped = false;
  };

  bool load(Number id, VersionOf2& v) {
    return id != 0 &&
           database_
               .query(R"(
        SELECT version, previous, committed_at, run, v.price, sale_price, sale_start, coalesce(sale_end, 1 << 40),
          2 * (availability IS 'out_of_stock') + (coalesce(condition, 'new') <> 'new'),
          iif(withheld_from IS NULL, 0, iif(withheld_in_sale, 2, 3)), prices, was_online * since, coalesce(lifted_at, 1 << 40),
          prior_price, coalesce(prior_in_sale, prior_price), coalesce(prior_after_sale, prior_price), article_since, currency,
          deleted, is_rolled_back
        FROM versions_of_2 v LEFT JOIN market_holds USING (version)
          CROSS JOIN batches ON first_version = (SELECT max(first_version) FROM batches WHERE first_version <= ?1)
        WHERE version = ?1)",
                      id)
               .next(v.id, v.previous, v.since, v.run, v.price, v.sale_price, v.sale_start, v.sale_end,
                     v.rank, v.absurd, v.implausible, v.held_since, v.lifted_at, v.prior, v.prior_in_sale,
                     v.prior_after_sale, v.article_since, v.currency, v.is_deleted, v.is_skipped);
  }

  /// `record` is 0 unless the version is the current one, whose spans may lie ahead.
  void add(const VersionOf2& version, Number until, bool starts_article, Number record) {
    std::vector moments{version.since, version.sale_start, version.sale_end, version.held_since,
                        version.lifted_at};
    for (const auto& [start, end] : outages_) {
      moments.insert(moments.end(), {start, end});
    }
    std::erase_if(moments, [&](Number time) {
      return time != version.since && (time < version.since || time >= until);
    });
    std::ranges::sort(moments);
    for (const Number time : moments) {
      MigratedSpan span = span_at(version, time, until <= version.since);
      span.run = version.run;
      span.starts_article = std::exchange(starts_article, false);
      const bool is_by_clock =
          time == version.sale_start || time == version.sale_end || time == outages_[0].first;
      span.ahead_for = is_by_clock && time > version.since ? record : 0;
      const auto shown = [](const MigratedSpan& one) {
        return std::tie(one.price, one.currency, one.rank, one.prior);
      };
      if (spans_.empty() || span.starts_article || shown(span) != shown(spans_.back())) {
        spans_.push_back(span);
      }
    }
  }

  MigratedSpan span_at(const VersionOf2& version, Number time, bool is_momentary) const {
    const bool on_sale = version.sale_price > 0 && version.sale_start <= time && time < version.sale_end;
    const Number withheld =
        version.absurd | (version.held_since <= time && time < version.lifted_at ? version.implausible : 0);
    const bool is_out = std::ranges::any_of(
        outages_, [&](auto outage) { return outage.first <= time && time < outage.second + is_momentary; });
    if (version.is_deleted || version.is_skipped || is_out || (withheld & (on_sale ? 2 : 1)) != 0) {
      return {time};
    }
    return {time,
            on_sale ? version.sale_price : version.price,
            version.currency,
            version.rank,
            0,
            on_sale                    ? version.prior_in_sale
            : time >= version.sale_end ? version.prior_after_sale
                                       : version.prior};
  }

  Database& database_;
  std::vector<std::pair<Number, Number>> outages_;  ///< The first begins when the offer's grace ends.
  std::vector<MigratedSpan> spans_;
};

/// An offer's prior prices are known once its spans, or else its shop's, go back 30 days.
void work_out_prior_prices(std::vector<MigratedSpan>& spans, Number known_since) {
  for (std::size_t at = 1; at < spans.size(); ++at) {
    MigratedSpan& span = spans[at];
    const Number window = span.since - 30 * one_day;
    if (span.price == spans[at - 1].price && span.currency == spans[at - 1].currency) {
      span.prior = spans[at - 1].prior;
      continue;
    }
    for (std::size_t later = at; window >= known_since && later > 0 && spans[later].since > window; --later) {
      if (const MigratedSpan& earlier = spans[later - 1];
          earlier.price > 0 && earlier.currency == span.currency) {
        span.prior = span.prior > 0 ? std::min(span.prior, earlier.price) : earlier.price;
      }
    }
  }
}

void migrate_heads(Database& database, bool has_prior_prices) {
  StepProgress progress("histories", database.count("SELECT count(*) FROM heads_of_2"));
  Format2History past(database);
  // A feed without a shelf has only staged heads.
  for (const Number feed :
       database.all<Number>("SELECT feed FROM feeds WHERE shelf IS NOT NULL ORDER BY feed")) {
    const auto known_since = database.find<Number>(
        "SELECT max(coalesce(known_since, 0), history_from) FROM feeds WHERE feed = ? AND name <> 'catalog' "
        "AND NOT is_free",
        feed);
    database.execute(R"(
        INSERT INTO records SELECT (feed << 32) + row_number() OVER (ORDER BY id), feed, id, shelf, match_kind, product_id,
          substr(100000000000000 + gtin_key, -gtin_digits), part_key
        FROM heads_of_2 WHERE feed = ?)",
                     feed);
    Rows rows = database.query(R"(
        SELECT id, version, digest IS NULL, digest, lingers_until, iif(digest IS NULL, 0,
          coalesce(absurd + 4 * implausible, 0) + 16 * EXISTS (SELECT 1 FROM blocks WHERE feed = h.feed AND id = h.id))
        FROM heads_of_2 h LEFT JOIN holds USING (version) WHERE feed = ? ORDER BY id)",
                               feed);
    std::string id;
    for (Number record = (feed << 32) + 1, version = 0, is_removed = 0, digest = 0, lingers_until = 0,
                offline = 0;
         rows.next(id, version, is_removed, digest, lingers_until, offline); ++record) {
      auto spans = known_since
                       ? past.spans_of(record, id, version, lingers_until != 0 ? lingers_until : end_of_time)
                       : std::vector<MigratedSpan>();
      if (!has_prior_prices) {
        work_out_prior_prices(spans, known_since.value_or(0));
      }
      database.execute("INSERT INTO heads VALUES (?, ?, iif(?, NULL, ?), ?, ?, nullif(?, 0), 0, 0)", record,
                       version, is_removed, digest, insert_spans(database, spans), offline, lingers_until);
      progress.add(1);
    }
  }
}

/// Each row of `old_prices` lists [first day, last day, price, currency, rank], and becomes a former article.
void migrate_old_prices(Database& database) {
  Rows rows = database.query("SELECT product_id, feed, id, days FROM old_prices");
  std::string_view product;
  std::string_view id;
  std::string_view days;
  for (Number feed = 0; rows.next(product, feed, id, days);) {
    std::vector<MigratedSpan> spans;
    Rows entries = database.query(
        "SELECT (value->>0) * 86400, (value->>1) * 86400 + 86400, value->>2, value->>3, value->>4 FROM "
        "json_each(?)",
        days);
    for (MigratedSpan span, gap; entries.next(span.since, gap.since, span.price, span.currency, span.rank);) {
      spans.resize(spans.size() - (!spans.empty() && spans.back().since == span.since ? 1 : 0));
      spans.insert(spans.end(), {span, gap});
    }
    database.execute("INSERT INTO former_articles VALUES (?, ?, ?, ?, 1)", insert_spans(database, spans),
                     product, feed, id);
  }
}

/// A part at a time, so that the new table takes the pages that the old one frees.
void migrate_versions(Database& database) {
  StepProgress progress("versions", database.count("SELECT count(*) FROM versions_of_2"));
  while (const auto last = database.find<Number>(
             "SELECT max(version) FROM (SELECT version FROM versions_of_2 ORDER BY 1 LIMIT 2000)")) {
    progress.add(database.execute(R"(
        INSERT OR FAIL INTO versions SELECT version, previous, number, deleted, id, texts_in, price, regular_price, sale_price, sale_start,
          sale_end, currency, shipping, stock, availability, delivery_time, condition, seller, gtin, mpn, brand, title, url, image,
          category, description, extra, NULL, NULL, NULL, NULL, NULL
        FROM versions_of_2 WHERE version <= ?)",
                                  last));
    database.execute("DELETE FROM versions_of_2 WHERE version <= ?", last);
  }
}

}  // namespace

void migrate_to_3(Database& database, bool has_prior_prices) {
  database.enlarge_cache();
  database.run_script(tables_of_3);
  create_missing_tables(database);
  database.run_script(rows_of_3);
  migrate_heads(database, has_prior_prices);
  migrate_old_prices(database);
  migrate_versions(database);
  database.run_script(rest_of_3);
}

}  // namespace pricefeed
