#include "operate/history.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "model/offer_columns.hpp"
#include "model/wording.hpp"

namespace pricefeed {
namespace {

/// Whether one block lasted from `from` until `until`.
bool was_blocked(const std::vector<Override>& overrides, Time from, Time until) {
  const auto last = std::ranges::find_if(overrides, [&](const Override& entry) {
    return (entry.action == "block" && entry.time <= from) ||
           (entry.action == "unblock" && entry.time < until);
  });
  return last != overrides.end() && last->action == "block";
}

}  // namespace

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
  const auto head = store.heads().find(feed, offer);
  Version version;
  for (VersionId id = head ? head->version : 0; store.versions().load(id, version); id = version.previous) {
    history.push_back({version, store.versions().commit_of(id)});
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
                                        const std::vector<Override>& overrides, Time since, Time now) {
  std::optional<LowestPrice> lowest;
  if (!history.empty() && history.front().version.number > 1) {
    since = std::max(since, history.front().commit.time);
  }
  // Backwards, each version from its commit until the next one's.
  Time until = now + Seconds(1);
  for (auto past = history.rbegin(); past != history.rend() && until > since; until = (past++)->commit.time) {
    const Offer& offer = past->version.offer;
    const Time from = std::max(since, past->commit.time);
    if (past->version.deleted || past->version.withheld_from || was_blocked(overrides, from, until) ||
        (lowest && lowest->currency != offer.currency)) {
      continue;
    }
    const bool was_on_sale =
        offer.sale && offer.sale->start.value_or(from) <= std::max(from, until - Seconds(1)) &&
        offer.sale->end.value_or(never) > std::max(from, offer.sale->start.value_or(from));
    const Money price = was_on_sale ? offer.sale->price : offer.price;
    lowest = LowestPrice{lowest ? std::min(lowest->price, price) : price, offer.currency, since};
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
  const std::string event =
      past.version.deleted      ? "removed"
      : before == nullptr       ? (past.version.number == 1 ? "added" : "the oldest that is kept")
      : before->version.deleted ? "added again"
      : before->version.withheld_from && !past.version.withheld_from && past.changes.empty() ? "released"
                                                                                             : "";
  return event + (event.empty() || past.changes.empty() ? "" : "; ") + in_words(past.changes) +
         (past.version.withheld_from ? "; withheld" : "");
}

}  // namespace pricefeed
