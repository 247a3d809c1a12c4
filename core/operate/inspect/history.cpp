#include "operate/inspect/history.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "model/offer_columns.hpp"
#include "store/records/timeline.hpp"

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

std::vector<Span> seen_prices(Store& store, const FeedState& feed, const std::string& offer, Time now) {
  std::vector<Span> spans;
  if (feed.expires_at() <= now) {
    spans.push_back({feed.expires_at()});
  }
  Timeline timeline(store, feed, now);
  timeline.open(store.records().head(feed.key, offer).value_or(Head{}).span);
  for (std::size_t back = 0; const auto span = timeline.seen(back); ++back) {
    spans.push_back(*span);
    if (span->since <= feed.history_from) {
      break;
    }
  }
  std::ranges::reverse(spans);
  return spans;
}

std::optional<LowestPrice> lowest_price(const std::vector<PastVersion>& history,
                                        const std::vector<Span>& seen, Time since) {
  if (!history.empty() && history.front().version.number > 1) {
    since = std::max(since, history.front().commit.time);
  }
  std::optional<LowestPrice> lowest;
  for (std::size_t at = seen.size(); at-- > 0;) {
    const Span& span = seen[at];
    const bool is_recent = at + 1 == seen.size() || seen[at + 1].since > since || span.since == since;
    if (span.is_online() && is_recent &&
        (!lowest || (lowest->currency == span.currency.code() && span.price < lowest->price))) {
      lowest = LowestPrice{span.price, std::string(span.currency.code()), since};
    }
  }
  return lowest;
}

std::string in_words(const std::vector<FieldChange>& changes) {
  const auto shown = [](const std::string& value) { return value.empty() ? "none" : printable(value, 40); };
  return joined(changes, "; ", [&](const FieldChange& change) {
    return fmt::format("{} {} → {}", change.field, shown(change.before), shown(change.after));
  });
}

std::string what_changed(const PastVersion& past, const PastVersion* before) {
  const std::string event = past.version.deleted ? "removed"
                            : before == nullptr
                                ? (past.version.number == 1 ? "added" : "the oldest that is kept")
                            : before->version.deleted ? "added again"
                                                      : "";
  return event + (event.empty() || past.changes.empty() ? "" : "; ") + in_words(past.changes) +
         (past.version.hold.absurd == Prices::sale ? "; its sale is withheld"
          : any(past.version.hold.absurd)          ? "; withheld"
          : any(past.version.hold.implausible)     ? "; withheld as implausible"
                                                   : "");
}

}  // namespace pricefeed
