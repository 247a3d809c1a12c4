#include "import/offer_matches.hpp"

#include "catalog/catalog_impact.hpp"
#include "catalog/offer_matcher.hpp"

namespace pricefeed {

OfferMatches::OfferMatches(Store& store, FeedKey feed, bool accepts_titles, Diff& diff,
                           const CatalogChanges* pending) {
  const ProductIndex products = products_for(
      store, diff.changes.size(), [&](std::size_t at) { return diff.changes[at].keys; }, pending);
  OfferMatcher matcher(store, feed, accepts_titles);
  products.match_all(diff.changes, [&](Match match) {
    if (const Change& change = diff.changes[matches_.size()];
        !diff.articles.empty() && diff.heads[change.slot].fate != HeadTable::Fate::removed) {
      match = matcher.decide(diff.heads.id(change.slot), diff.articles.at(change.serial, change.keys), match);
    }
    matches_.push_back({products_.add(match.product), match.kind});
  });
  reused_ids = std::move(matcher.reused_ids);
  Counts& counts = diff.counts;
  Evidence& evidence = diff.evidence;
  counts.matched = 0;
  evidence.newly_unmatched = evidence.matches_lost = {};
  for (HeadTable::Slot slot = 0; slot < diff.heads.size(); ++slot) {
    const HeadTable::Entry& entry = diff.heads[slot];
    matched_before_ += entry.matched && entry.stored == Presence::usable ? 1 : 0;
    counts.matched +=
        entry.matched && (entry.fate == HeadTable::Fate::same || entry.fate == HeadTable::Fate::rewritten)
            ? 1
            : 0;
  }
  for (std::size_t change = 0; change < diff.changes.size(); ++change) {
    if (of(change).found()) {
      ++counts.matched;
    } else if (const HeadTable::Entry& entry = diff.heads[diff.changes[change].slot];
               entry.fate == HeadTable::Fate::added ||
               (entry.fate == HeadTable::Fate::changed && entry.matched)) {
      const std::string_view id = diff.heads.id(diff.changes[change].slot);
      evidence.newly_unmatched.add_id(id);
      if (entry.stored == Presence::usable) {
        evidence.matches_lost.add_id(id);
      }
    }
  }
  if (diff.heads.extent() == Extent::delta) {
    const std::int64_t in_whole_shop = store.feeds().at(feed).matched;
    counts.matched += in_whole_shop - std::exchange(matched_before_, in_whole_shop);
  }
  counts.unmatched = counts.offers - counts.matched;
}

void refresh_matches(Store& store, FeedKey feed, HeadTable& heads, const CatalogChanges* pending) {
  const auto note = [&](std::string_view id, const Match& match) {
    heads[heads.find(id).value()].matched = match.found();
  };
  const auto note_head = [&](const Head& head) { note(head.id, head.match); };
  if (heads.extent() == Extent::delta) {
    for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
      store.records().visit_head(feed, heads.id(slot), note_head);
    }
    return;
  }
  store.records().scan_heads(feed, note_head);
  if (pending != nullptr) {
    for_each_move(store, feed, *pending,
                  [&](const std::string& id, const StoredHead&, const Match& match) { note(id, match); });
  }
}

}  // namespace pricefeed
