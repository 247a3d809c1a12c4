#include "inspect/history.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "import/price_baselines.hpp"
#include "model/offer_columns.hpp"
#include "text/wording.hpp"

namespace pricefeed {

std::vector<FieldChange> changes_between(const Offer& before, const Offer& after) {
  const std::vector<Cell> old_cells = stored_cells_of(before);
  const std::vector<Cell> new_cells = stored_cells_of(after);
  std::vector<FieldChange> changes;
  for (std::size_t i = 0; i < new_cells.size(); ++i) {
    if (old_cells[i].value != new_cells[i].value) {
      changes.push_back({std::string(new_cells[i].column), old_cells[i].value, new_cells[i].value});
    }
  }
  return changes;
}

std::vector<PastVersion> history_of(Store& store, FeedKey feed, const std::string& offer) {
  std::vector<PastVersion> history;
  const auto head = store.records().head(feed, offer);
  Version version;
  for (VersionId id = head ? head->version : 0; store.records().load(id, version); id = version.previous) {
    history.push_back({version, store.records().commit_of(id)});
  }
  std::ranges::reverse(history);
  const Offer* before = nullptr;
  for (PastVersion& past : history) {
    if (!past.version.deleted) {
      past.changes =
          before != nullptr ? changes_between(*before, past.version.offer) : std::vector<FieldChange>();
      before = &past.version.offer;
    }
  }
  return history;
}

std::optional<LowestPrice> lowest_price(const std::vector<PastVersion>& history,
                                        const std::vector<Override>& blocks, Time since, Time now) {
  std::optional<LowestPrice> lowest;
  if (!history.empty() && history.front().version.number > 1) {
    since = std::max(since, history.front().commit.time);
  }
  Tenure tenure{.until = now + Seconds(1)};
  for (auto past = history.rbegin(); past != history.rend() && tenure.until > since; ++past) {
    const auto& [version, commit, changes] = *past;
    tenure.committed = commit.position;
    const auto until = last_unblocked_moment(tenure, blocks);
    tenure = {.replaced = commit.position, .until = commit.time};
    if (version.deleted || !until || *until < since ||
        (lowest && lowest->currency != version.offer.currency)) {
      continue;
    }
    // The price changes only where a sale starts or ends, or a hold is lifted.
    const Time from = std::max(since, commit.time);
    const Sale sale = version.offer.sale.value_or(Sale{});
    for (const Time time : {from, sale.start.value_or(from), sale.end.value_or(from),
                            version.market_hold.value_or(MarketHold{}).lifted_at.value_or(from)}) {
      if ((time == from || (time > from && time < *until)) && !version.is_withheld_at(time)) {
        const Money price = price_at(version.offer, time);
        lowest = LowestPrice{lowest ? std::min(lowest->price, price) : price, version.offer.currency, since};
      }
    }
  }
  return lowest;
}

std::string in_words(const std::vector<FieldChange>& changes) {
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : printable(value, 40); };
  std::string text;
  for (const FieldChange& change : changes) {
    text += fmt::format("{}{} {} → {}", text.empty() ? "" : "; ", change.field, shown(change.before),
                        shown(change.after));
  }
  return text;
}

std::string what_changed(const PastVersion& past, const PastVersion* before) {
  const std::string event = past.version.deleted ? "removed"
                            : before == nullptr
                                ? (past.version.number == 1 ? "added" : "the oldest that is kept")
                            : before->version.deleted ? "added again"
                            : before->version.hold && !past.version.hold && past.changes.empty() ? "released"
                                                                                                 : "";
  return event + (event.empty() || past.changes.empty() ? "" : "; ") + in_words(past.changes) +
         (!past.version.hold ? (past.version.has_open_market_hold() ? "; withheld as implausible" : "")
          : past.version.hold->is_for_sale ? "; its sale is withheld"
                                           : "; withheld");
}

}  // namespace pricefeed
