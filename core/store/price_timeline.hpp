#pragma once

#include <functional>
#include <map>

#include "model/price_spans.hpp"
#include "store/feeds.hpp"

namespace pricefeed {

/// What a new version stores about the prices before it.
struct PriceContext {
  PriorPrices prior{};
  bool is_new_article = false;
};

/// Tells from a shop's versions which prices customers could see. A version of a run that was rolled back is
/// left out, so its time is a gap.
class PriceTimeline : Queries {
 public:
  PriceTimeline(Store& store, const FeedState& feed);

  /// Takes the runs after that one as rolled back already.
  void skip_runs_after(RunId run) { last_good_run_ = run; }

  /// Spares it reading that version again, until the next call. Null for none.
  void note_loaded(const Version* version) { loaded_ = version; }

  /// Visits an offer's kept spans, the latest first, and says of each whether the offer was today's article.
  /// They take no account of the shop's next expiry.
  void for_each_span(const Version& current, std::optional<Time> lingers_until,
                     const std::function<void(const PriceSpan&, bool is_same_article)>& visit);

  /// For an offer that is about to follow `before`, which is null for its first version.
  PriceContext context_of(const Offer& offer, std::optional<PriceHold> hold, const Version* before,
                          std::optional<Time> lingers_until, Time now);

  const Commit& commit_of(VersionId version);

  // These change the database, inside a write transaction.

  /// Stores the prior prices of all the shop's versions.
  void work_out_prior_prices();

  /// After a rollback: mends those of the current versions that it did not replace, but whose run it took
  /// back.
  void forget_rolled_back(std::vector<VersionId> untouched, Time now);

  /// Keeps the daily prices of the versions that those from `first` up to `end` have replaced.
  void keep_days_before(VersionId first, VersionId end);

  /// Before the batch is committed: where an id goes to another article, the old product keeps its daily
  /// prices.
  void keep_days_of_replaced_articles(BatchId batch, Time now);

 private:
  /// Gets a version that counts, and its spans. Returns false to stop.
  using VisitVersion = std::function<bool(const Version&, Time since, std::span<const PriceSpan>)>;

  bool walk_back(const Version& newest, bool is_current, Time until, std::span<const Outage> outages,
                 const VisitVersion& visit);
  std::vector<Outage> outages_of(std::string_view id, std::optional<Time> lingers_until);
  bool is_skipped(VersionId version);
  void store_prior_prices(VersionId id);
  void keep_days(const std::string& product, const std::string& id, std::vector<PriceSpan>& latest_first);

  FeedKey feed_;
  Time expires_at_;
  bool has_outages_;
  RunId last_good_run_ = INT64_MAX;
  std::map<VersionId, std::pair<VersionId, Commit>> commits_;  ///< By the end of their range, with its start.
  Version earlier_;
  const Version* loaded_ = nullptr;
  std::vector<PriceSpan> spans_;
};

}  // namespace pricefeed
