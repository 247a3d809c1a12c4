#include "store/price_timeline.hpp"

#include <algorithm>

#include "store/old_prices.hpp"
#include "store/outages.hpp"
#include "store/sqlite/database.hpp"
#include "store/store.hpp"
#include "store/stream.hpp"

namespace pricefeed {

PriceTimeline::PriceTimeline(Store& store, const FeedState& feed)
    : Queries(store),
      feed_(feed.key),
      expires_at_(feed.expires_at()),
      has_outages_(Outages(store).has_any(feed.key)) {}

const Commit& PriceTimeline::commit_of(VersionId version) {
  auto known = commits_.upper_bound(version);
  if (known == commits_.end() || known->second.first > version) {
    Batch batch;
    database_
        .query(
            "SELECT first_version, end_version FROM batches WHERE first_version <= ? ORDER BY first_version "
            "DESC LIMIT 1",
            version)
        .next(batch.first, batch.end);
    known = commits_.try_emplace(batch.end, batch.first, store_.records().commit_of(version)).first;
  }
  return known->second.second;
}

bool PriceTimeline::is_skipped(VersionId version) {
  return commit_of(version).is_rolled_back || commit_of(version).run > last_good_run_;
}

std::vector<Outage> PriceTimeline::outages_of(std::string_view id, std::optional<Time> lingers_until) {
  std::vector<Outage> outages = has_outages_ ? Outages(store_).of(feed_, id) : std::vector<Outage>();
  if (lingers_until) {
    outages.push_back({*lingers_until});
  }
  return outages;
}

/// Returns false if it has come to where pruning has cut the versions off. A current version is never
/// skipped, since a rollback has found its values right.
bool PriceTimeline::walk_back(const Version& newest, bool is_current, Time until,
                              std::span<const Outage> outages, const VisitVersion& visit) {
  spans_.clear();
  for (const Version* version = &newest;;) {
    const Time since = commit_of(version->id).time;
    if (!(is_current && version == &newest) && is_skipped(version->id)) {
      spans_.push_back({since, std::max(since, std::exchange(until, since)), Money{}, ""});
    } else {
      append_spans(spans_, *version, since, std::exchange(until, since), outages);
      if (!visit(*version, since, spans_)) {
        return true;
      }
      spans_.clear();
    }
    const bool is_first = version->number == 1;
    if (loaded_ != nullptr && loaded_->id == version->previous) {
      version = loaded_;
    } else if (store_.records().load_without_texts(version->previous, earlier_)) {
      version = &earlier_;
    } else {
      return is_first;
    }
  }
}

void PriceTimeline::for_each_span(const Version& current, std::optional<Time> lingers_until,
                                  const std::function<void(const PriceSpan&, bool)>& visit) {
  const auto visit_spans = [&](const Version& version, Time, std::span<const PriceSpan> spans) {
    for (const PriceSpan& span : spans) {
      visit(span, version.id >= current.article_since);
    }
    return true;
  };
  walk_back(current, true, never, outages_of(current.offer.id, lingers_until), std::ref(visit_spans));
}

void PriceTimeline::store_prior_prices(VersionId id) {
  Version version;
  Version before;
  store_.records().load(id, version);
  const bool has_before = store_.records().load(version.previous, before);
  PriorPrices prior;
  if (!version.deleted) {
    prior = context_of(version.offer, version.hold, has_before ? &before : nullptr, std::nullopt,
                       commit_of(id).time)
                .prior;
  }
  database_.execute(
      "UPDATE versions SET prior_price = nullif(?, 0), prior_in_sale = ?, prior_after_sale = ?, "
      "prior_last_seen = ? WHERE version = ?",
      prior.at_commit, prior.in_sale, prior.after_sale, prior.last_seen, id);
}

// In the order of the versions, since each may take its prior price from the one before it.
void PriceTimeline::work_out_prior_prices() {
  for (const BatchId batch :
       database_.all<BatchId>("SELECT batch FROM batches JOIN feeds USING (feed) WHERE feed = ? AND name <> "
                              "'catalog' AND position IS NOT NULL ORDER BY position",
                              feed_)) {
    for (const VersionId id : database_.all<VersionId>(R"(
        SELECT version FROM batches CROSS JOIN versions ON version >= first_version AND version < end_version
        WHERE batch = ? AND NOT deleted AND (previous IS NOT NULL OR sale_price IS NOT NULL))",
                                                       batch)) {
      store_prior_prices(id);
    }
  }
}

void PriceTimeline::forget_rolled_back(std::vector<VersionId> untouched, Time now) {
  std::erase_if(untouched, [&](VersionId id) { return !is_skipped(id); });
  std::ranges::sort(untouched);
  for (const VersionId id : untouched) {
    store_prior_prices(id);
  }
  Stream(store_).touch(feed_, untouched, now);
}

void PriceTimeline::keep_days_before(VersionId first, VersionId end) {
  Records records = store_.records();
  Version replaced;
  Version current;
  for (const VersionId id : database_.all<VersionId>(
           "SELECT previous FROM versions WHERE version >= ? AND version < ? AND previous IS NOT NULL", first,
           end)) {
    const auto product = records.load_without_texts(id, replaced) && !is_skipped(id)
                             ? records.last_product(feed_, replaced.offer.id)
                             : std::nullopt;
    if (!product ||
        !records.load_without_texts(records.head(feed_, replaced.offer.id).value().version, current) ||
        id < current.article_since) {
      continue;
    }

    std::vector<PriceSpan> spans;
    append_spans(spans, replaced, commit_of(id).time, commit_of(first).time,
                 outages_of(replaced.offer.id, std::nullopt));
    keep_days(*product, replaced.offer.id, spans);
  }
}

void PriceTimeline::keep_days(const std::string& product, const std::string& id,
                              std::vector<PriceSpan>& latest_first) {
  std::ranges::reverse(latest_first);
  OldPrices(store_).add(product, feed_, id, latest_first);
}

void PriceTimeline::keep_days_of_replaced_articles(BatchId batch, Time now) {
  Version replaced;
  for (const VersionId id : database_.all<VersionId>(R"(
    SELECT previous FROM batches CROSS JOIN versions INDEXED BY new_articles
    WHERE batch = ? AND article_since = version AND version >= first_version AND version < end_version)",
                                                     batch)) {
    const auto product = store_.records().load_without_texts(id, replaced)
                             ? store_.records().last_product(feed_, replaced.offer.id)
                             : std::nullopt;
    if (!product) {
      continue;
    }
    std::vector<PriceSpan> spans;
    const auto gather = [&](const Version& version, Time, std::span<const PriceSpan> more) {
      const bool is_same_article = version.id >= replaced.article_since;
      spans.insert(spans.end(), more.begin(), is_same_article ? more.end() : more.begin());
      return is_same_article;
    };
    walk_back(
        replaced, false, now,
        outages_of(replaced.offer.id, store_.records().head(feed_, replaced.offer.id).value().lingers_until),
        std::ref(gather));
    keep_days(*product, replaced.offer.id, spans);
  }
}

}  // namespace pricefeed
