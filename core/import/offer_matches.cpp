#include "import/offer_matches.hpp"

#include "catalog/catalog_impact.hpp"
#include "catalog/offer_matcher.hpp"
#include "catalog/rematching.hpp"
#include "match/consensus.hpp"
#include "store/bookmarks.hpp"
#include "store/stream.hpp"
#include "text/wording.hpp"

namespace pricefeed {

OfferMatches::OfferMatches(const ImportJob& job, FeedKey feed, Diff& diff) {
  Store& store = job.store;
  const ProductIndex products = products_for(
      store, diff.changes.size(), [&](std::size_t at) { return diff.changes[at].keys; },
      job.options.previewed_catalog);
  const auto query_of = [&](const Change& change) {
    return diff.articles.at(change.serial, feed, change.keys);
  };
  const auto is_removed = [&](const Change& change) {
    return diff.heads[change.slot].fate == HeadTable::Fate::removed;
  };
  std::vector<const Change*> open;
  for (const Change& change :
       job.shop.accepts_titles() ? std::span<const Change>(diff.changes) : std::span<const Change>()) {
    if (!is_removed(change) && leaves_it_to_title(products.match(change.keys).kind)) {
      open.push_back(&change);
    }
  }
  const TitleMatches by_title(
      store, open.empty() ? SiteTitles{} : SiteTitles::of(store), open.size(),
      [&](Store&, std::size_t at) { return query_of(*open[at]); }, job.shop.title_threshold().value_or(1),
      job.now, job.options.stop);
  position = std::min(by_title.position(), Stream(store).last_position(std::nullopt));

  OfferMatcher matcher(store, feed);
  std::size_t next_open = 0;
  products.match_all(diff.changes, [&](Match match) {
    if (const Change& change = diff.changes[matches_.size()]; !diff.articles.empty() && !is_removed(change)) {
      const bool is_open = next_open < open.size() && open[next_open] == &change;
      match = matcher.decide(diff.heads.id(change.slot), query_of(change).article, match,
                             is_open ? by_title.products[next_open++] : "");
    }
    matches_.push_back({products_.add(match.product), match.kind});
  });
  reused_ids = std::move(matcher.reused_ids);
  count_matches(job, feed, diff);
}

void OfferMatches::count_matches(const ImportJob& job, FeedKey feed, Diff& diff) {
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
      const bool awaits_second_shop = job.shop.guards.catalog_grows &&
                                      of(change).kind == MatchKind::not_in_catalog &&
                                      is_public_gtin(diff.changes[change].keys.gtin);
      if (!awaits_second_shop) {
        evidence.newly_unmatched.add_id(id);
      }
      if (entry.stored == Presence::usable) {
        evidence.matches_lost.add_id(id);
      }
    }
  }
  if (diff.heads.extent() == Extent::delta) {
    const std::int64_t in_whole_shop = job.store.feeds().at(feed).matched;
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

std::string preview_title_matches(const ImportJob& job, FeedKey feed, HeadTable& heads) {
  const auto bookmark = Bookmarks(job.store, Bookmarks::Work::title_matches).of(feed);
  if (title_matches_stamp(job.store, job.shop) ==
      (bookmark ? std::optional(bookmark->stamp) : std::nullopt)) {
    return "";
  }
  Tally gained;
  Tally lost;
  for (const NewMatch& change : changes_by_title(job.store, job.shop, nullptr, job.now, job.options.stop)) {
    if (HeadTable::Entry& entry = heads[heads.find(change.id).value()]; !entry.needs_version()) {
      entry.matched = !change.product.empty();
      entry.matched ? gained.add([&] {
        return fmt::format("{} as {}", printable(change.id, 60), printable(change.product, 60));
      })
                    : lost.add_id(change.id);
    }
  }
  const auto in_words = [](const Tally& tally, std::string_view what) {
    return tally.count == 0
               ? ""
               : fmt::format(" {} would {}, such as {}.", counted(tally.count, "offer"), what, tally.example);
  };
  return gained.count + lost.count == 0
             ? ""
             : "The settings for titles have changed." + in_words(gained, "get a product by title") +
                   in_words(lost, "lose the product that a title gave");
}

}  // namespace pricefeed
