#include "store/records/record_writer.hpp"

#include <algorithm>
#include <deque>

#include <fmt/format.h>

#include "model/thresholds.hpp"
#include "store/catalog/made_products.hpp"
#include "store/catalog/product_summaries.hpp"
#include "store/market/price_bands.hpp"
#include "store/records/former_articles.hpp"
#include "store/records/stream.hpp"
#include "store/records/timeline.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"

namespace pricefeed {
namespace {

/// A GTIN with as many leading zeros as its shop writes.
struct GtinText {
  explicit GtinText(const Placement& offer) : length(offer.keys.gtin != 0 ? offer.gtin_digits : 0) {
    fmt::format_to_n(digits.data(), length, "{:0{}}", offer.keys.gtin, length);
  }
  std::string_view view() const { return {digits.data(), length}; }

  std::array<char, 14> digits{};
  std::size_t length;
};

/// New records have the highest numbers.
std::span<const Placement> added_among(const Placements& placements) {
  return {std::ranges::partition_point(placements.records,
                                       [](const Placement& one) { return one.was != Presence::absent; }),
          placements.records.end()};
}

}  // namespace

/// The work of one call of `write`.
struct RecordWriter::Commit {
  struct SpanRow {
    SpanId id;
    SpanId previous;
    RecordNumber record;
    Span span;
  };
  struct HeadRow {
    const Placement* record;
    SpanId span;
  };

  Store& store;
  Database& database;
  const Placements& placements;
  RunId run;
  FeedState feed = store.feeds().at(placements.feed);
  bool is_shop = feed.name != catalog_id && !feed.is_free;
  bool has_summaries = !feed.is_free && ProductSummaries(store).is_enabled();
  PriceBands bands{store};
  bool keeps_bands = placements.records.size() <= threshold::offers_banded_in_commit;
  Timeline timeline{store, feed, placements.now};
  SpanId first_span = database.find<SpanId>("SELECT next_span FROM site").value();
  SpanId next_span = first_span;
  const Placements::NewSpan* next_planned = placements.spans.begin();
  std::vector<SpanRow> spans{};
  std::vector<HeadRow> heads{};
  std::vector<VersionId> touched{};
  std::vector<std::string_view> products{};

  static auto columns_of(const HeadRow& row) {
    const Placement& one = *row.record;
    return std::tuple(
        one.record, one.version, one.is_removed ? std::nullopt : std::optional(one.digest), row.span,
        one.offline.bits,
        one.presence() == Presence::lingering ? std::optional(one.lingers_until.get()) : std::nullopt,
        one.trial.until.get(), one.trial.is_newly_matched);
  }

  SpanId add_span(const Placement& offer, SpanId previous, Span span) {
    span.run = std::max(span.run, offer.belongs_to_run ? run : 0);
    spans.push_back({next_span, previous, offer.record, span});
    return next_span++;
  }

  void add(const Placement& record) {
    SpanId newest = 0;
    for (const Span& span : is_shop ? timeline.open(0).extend(record, run) : std::span<const StoredSpan>()) {
      newest = add_span(record, newest, span);
    }
    heads.push_back({&record, newest});
  }

  void update(const Placement& record) {
    const bool reads_head =
        is_shop && (record.has_new_product || record.is_new_article || record.drops_spans);
    const Head before = reads_head ? store.records().head(record.record) : Head{};
    const std::string stored = before.product + before.last_product;
    const std::string_view former = reads_head ? stored : placements.product_of(record);
    std::string former_article(former);
    for (SpanId unseen = before.span; unseen > record.last_span;) {
      const SpanId dropped = std::exchange(unseen, 0);
      bool started_article = false;
      database.query("DELETE FROM spans WHERE span = ? RETURNING previous, starts_article", dropped)
          .next(unseen, started_article);
      former_article = started_article ? FormerArticles(store).remove(dropped) : former_article;
    }
    SpanId newest = record.last_span;
    for (; next_planned != placements.spans.end() && next_planned->record == record.record; ++next_planned) {
      newest = add_span(record, newest, next_planned->span);
      if (next_planned->span.starts_article) {
        FormerArticles(store).add(newest, former_article, feed.key, placements.id_of(record));
      }
    }
    std::apply(
        [&](const auto&... values) {
          database.execute(R"(
        UPDATE heads SET (version, digest, span, offline, lingers_until, trial_until, is_newly_matched) = (?2, ?3, ?4, ?5, ?6, ?7, ?8)
        WHERE record = ?1)",
                           values...);
        },
        columns_of({&record, newest}));
    if (record.has_new_match) {
      // SQLite rewrites the index of each column that is assigned, also if the value stays.
      database.execute("UPDATE records SET match_kind = ?, product_id = ?, part_key = ? WHERE record = ?",
                       record.match, placements.product_of(record), record.keys.part, record.record);
      database.execute("UPDATE records SET gtin = ?1 WHERE record = ?2 AND gtin IS NOT ?1",
                       GtinText(record).view(), record.record);
    }
    // An offer that has left a product, or the basis that it had there, may have been a witness.
    if (record.was_matched &&
        (record.has_new_product || (keeps_bands && (record.is_removed || record.is_repriced)))) {
      bands.mark_due(former);
    }
    if (record.has_new_product && is_grouped(before.match)) {
      MadeProducts(store).note_deserted(former, record.has_new_words ? "" : placements.product_of(record));
    }
    if (has_summaries && record.was_matched && record.has_new_product) {
      ProductSummaries(store).mark({former});
    }
  }

  void put(const Placement& record) {
    record.was == Presence::absent ? add(record) : update(record);
    if (const auto hold = placements.holds.find(record.record); hold != placements.holds.end()) {
      const auto& [absurd, last_published, implausible, price, since] = hold->second;
      database.execute("INSERT OR REPLACE INTO holds VALUES (?, ?, ?, ?, ?, ?)", record.version, absurd,
                       last_published, implausible, price, since);
    } else if (any(record.was_offline.withheld())) {
      database.execute("DELETE FROM holds WHERE version = ?", record.version);
    }
    if (record.looks_changed && !record.has_new_version) {
      touched.push_back(record.version);
    }
    if (record.is_matched() && keeps_bands) {
      bands.widen(placements.product_of(record), record.terms, any(record.offline.withheld()),
                  placements.now);
    }
    if (has_summaries) {
      products.push_back(is_shop ? placements.product_of(record) : placements.id_of(record));
    }
    const int is_usable = record.presence() == Presence::usable ? 1 : 0;
    const int was_usable = record.was == Presence::usable ? 1 : 0;
    feed.offers += is_usable - was_usable;
    feed.matched += (record.is_matched() ? is_usable : 0) - (record.was_matched ? was_usable : 0);
    if (heads.size() + spans.size() >= 1024) {
      flush();
    }
  }

  void flush() {
    database.insert_all<SpanRow>("spans", spans, [](const SpanRow& row) {
      const Span& span = row.span;
      return std::tuple(row.id, row.previous, span.since, span.price, span.currency.code(), span.rank,
                        span.run, span.lowest,
                        span.lowest_until == ShortTime()
                            ? std::nullopt
                            : std::optional(span.since - span.lowest_until.get()),
                        span.knows_prior, span.starts_article, span.is_by_market,
                        span.is_ahead ? std::optional(row.record) : std::nullopt);
    });
    database.insert_all<HeadRow>("heads", heads, columns_of);
    spans.clear();
    heads.clear();
  }

  void finish(std::optional<Time> stamp) {
    flush();
    if (is_shop && !keeps_bands) {
      bands.put_off(feed.key);
    }
    ProductSummaries(store).mark(std::move(products));
    database.execute(R"(
        UPDATE site SET commits = commits + ?, next_span = ?, has_variants = has_variants OR ?, has_open_sizes = has_open_sizes OR ?)",
                     !feed.is_free, next_span, placements.has_variants, placements.has_open_sizes);
    database.execute(R"(
        UPDATE feeds SET offers = ?1, matched = ?2, revision = (SELECT commits FROM site), known_since = min(coalesce(known_since, ?3), ?3)
        WHERE feed = ?4 AND NOT is_free)",
                     feed.offers, feed.matched, placements.now, feed.key);
    Stream stream(store);
    const BatchId touches = stream.touch(feed.key, std::move(touched), placements.now);
    if (placements.batch != 0) {
      database.execute(
          "UPDATE batches SET position = ?, run = ?, committed_at = ?, stamp = ? WHERE batch = ?",
          stream.next_position(), run, placements.now, stamp.value_or(placements.now), placements.batch);
    }
    database.execute("UPDATE batches SET first_span = ?, end_span = ? WHERE batch = ?", first_span, next_span,
                     placements.batch != 0 ? placements.batch : touches);
  }
};

bool RecordWriter::write(const Placements& placements, RunId run, std::optional<Time> stamp) {
  if (std::ranges::none_of(placements.records, &Placement::has_news)) {
    return false;
  }
  if (placements.records.size() >= 1000) {  // The shelf is then written all over.
    database_.enlarge_cache();
  }
  const std::span added = added_among(placements);
  if (!added.empty() && !database_.exists("SELECT 1 FROM records WHERE record = ?", added.front().record)) {
    insert_records(placements, added);
  }
  Commit commit{store_, database_, placements, run};
  for (const Placement& record : placements.records) {
    if (record.has_news()) {
      commit.put(record);
    }
  }
  commit.finish(stamp);
  return true;
}

// New offers go on the newest shelf. Shelves grow with the site, so that their number grows slowly.
void RecordWriter::insert_records(const Placements& placements, std::span<const Placement> added) {
  if (const FeedState feed = store_.feeds().at(placements.feed); feed.name != catalog_id && !feed.is_free) {
    database_.execute("INSERT INTO shelves SELECT NULL FROM site WHERE shelf_room <= 0");
    database_.execute(
        "UPDATE site SET shelf_room = iif(shelf_room > 0, shelf_room, max(?, (SELECT sum(offers) / 16 FROM "
        "feeds))) - ?",
        threshold::records_per_shelf, added.size());
  }
  const auto shelf = database_.find<std::int64_t>("SELECT max(shelf) FROM shelves");
  std::deque<GtinText> gtins;
  database_.insert_all<Placement>("records", added, [&](const Placement& one) {
    gtins.size() > Database::rows_per_insert ? gtins.pop_front() : void();
    return std::tuple(one.record, placements.feed, placements.id_of(one), shelf, one.match,
                      placements.product_of(one), gtins.emplace_back(one).view(), one.keys.part);
  });
}

void RecordWriter::stage_new_records(const Placements& placements) {
  discard_staged(placements.feed);
  const std::span added = added_among(placements);
  constexpr std::size_t step = threshold::new_records_per_transaction;
  for (std::size_t at = 0; added.size() > step && at < added.size(); at += step) {
    Transaction transaction = store_.write(Store::Durability::lazy);
    insert_records(placements, added.subspan(at, std::min(step, added.size() - at)));
    transaction.commit();
  }
}

void RecordWriter::discard_staged(FeedKey feed) {
  while (const auto first =
             database_.find<RecordNumber>("SELECT record FROM records WHERE record > ? AND record < ?",
                                          store_.records().last_number(feed), records_of(feed + 1))) {
    Transaction transaction = store_.write(Store::Durability::lazy);
    database_.execute("DELETE FROM records WHERE record >= ?1 AND record < ?1 + ?2", *first,
                      threshold::new_records_per_transaction);
    transaction.commit();
  }
}

void RecordWriter::hand_over(std::string_view product, std::string_view successor, Time now) {
  std::vector<Head> removed;
  store_.records().for_each_on_product(
      product, [&](const Head& head) { head.digest ? void() : removed.push_back(head); });
  for (const Head& head : removed) {
    database_.execute("UPDATE records SET product_id = ? WHERE record = ?", successor, head.record);
    Stream(store_).touch(head.feed(), {head.version}, now);
  }
  FormerArticles(store_).hand_over(product, successor);
}

}  // namespace pricefeed
