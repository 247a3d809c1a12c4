#include <algorithm>

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "import/catalog/rematching.hpp"
#include "import/place/expiry.hpp"
#include "import/stages/market_evidence.hpp"
#include "import/stages/stages.hpp"
#include "rules/match/consensus.hpp"
#include "store/records/bookmarks.hpp"

namespace pricefeed {

namespace {

/// In a dry run: whether each stored offer would be matched before this import, if that differs from the
/// store.
using PreviewedMatches = std::map<RecordNumber, bool>;

int count_of(bool counts) {
  return counts ? 1 : 0;
}

void note_moves(const Placements& moved, Comparison& comparison, PreviewedMatches& previewed) {
  for (const Placement& offer : moved.records) {
    if (bool& was = previewed.try_emplace(offer.record, offer.was_matched).first->second;
        offer.was == Presence::usable) {
      comparison.matched_before +=
          count_of(offer.is_matched()) - count_of(std::exchange(was, offer.is_matched()));
    }
  }
}

void preview_catalog(const ImportJob& job, Comparison& comparison, PreviewedMatches& previewed) {
  Placements moved{comparison.before.key, job.now};
  job.store.records().for_each_head(moved.feed, [&](const Head& head) {
    if (could_move(*job.options.previewed_catalog, head)) {
      moved.add(head).needs_match = true;
    }
  });
  moved.sort();
  place(job.store, moved, {.pending_catalog = job.options.previewed_catalog, .keeps_title_matches = true});
  note_moves(moved, comparison, previewed);
}

void preview_titles(const ImportJob& job, Comparison& comparison, PreviewedMatches& previewed) {
  const auto bookmark = Bookmarks(job.store, Bookmarks::Work::title_matches).of(comparison.before.key);
  if (title_matches_stamp(job.store, job.shop) ==
      (bookmark ? std::optional(bookmark->stamp) : std::nullopt)) {
    return;
  }
  Placements moved = place_by_title(job.store, job.shop, nullptr, job.now, job.options.stop);
  moved.records.erase_if([&](const Placement& offer) {
    return !offer.has_new_product || comparison.diff.records.has(offer.record);
  });
  note_moves(moved, comparison, previewed);
  Tally gained;
  Tally lost;
  for (const Placement& offer : moved.records) {
    offer.is_matched() ? gained.add([&] {
      return fmt::format("{} as {}", printable(moved.id_of(offer), 60),
                         printable(moved.product_of(offer), 60));
    })
                       : lost.add_id(moved.id_of(offer));
  }
  const auto in_words = [](const Tally& tally, std::string_view what) {
    return tally.count == 0
               ? ""
               : fmt::format(" {} would {}, such as {}.", counted(tally.count, "offer"), what, tally.example);
  };
  if (!moved.records.empty()) {
    comparison.titles_note = "The settings for titles have changed." +
                             in_words(gained, "get a product by title") +
                             in_words(lost, "lose the product that a title gave");
  }
}

void weigh_matches(const ImportJob& job, Comparison& comparison, const PreviewedMatches& previewed) {
  const Placements& offers = comparison.diff.records;
  auto& [counts, evidence, warnings, digest, valid_until] = comparison.findings;
  counts.matched = comparison.matched_before;
  for (const Placement& offer : offers.records) {
    const auto moved = previewed.find(offer.record);
    const bool was_matched = moved != previewed.end() ? moved->second : offer.was_matched;
    const bool is_matched = offer.needs_match ? offer.is_matched() : was_matched && !offer.is_removed;
    counts.matched += count_of(is_matched && offer.presence() == Presence::usable) -
                      count_of(was_matched && offer.was == Presence::usable);
    if (is_matched || offer.is_removed || !offer.has_new_version ||
        (is_misfit(offer.match) && offer.was == Presence::absent) ||
        (offer.was >= Presence::lingering && !was_matched)) {
      continue;
    }
    const bool awaits_second_shop = job.shop.guards.catalog_grows &&
                                    offer.match == MatchKind::not_in_catalog &&
                                    is_public_gtin(offer.keys.gtin);
    if (!awaits_second_shop) {
      evidence.newly_unmatched.add_id(offers.id_of(offer));
    }
    if (offer.was == Presence::usable) {
      evidence.matches_lost.add_id(offers.id_of(offer));
    }
  }
  counts.unmatched = counts.offers - counts.matched;
}

void weigh_holds(const ImportJob& job, Comparison& comparison) {
  const Placements& offers = comparison.diff.records;
  auto& [counts, evidence, warnings, digest, valid_until] = comparison.findings;
  evidence.shown = counts.offers - job.store.records().count_absurd(offers.feed);
  std::vector<const Placement*> absurd;
  for (const Placement& offer : offers.records) {
    const bool is_absurd = any(offer.offline.absurd()) && offer.presence() == Presence::usable;
    const bool was_usable = offer.was == Presence::usable;
    evidence.shown += count_of(any(offer.was_offline.absurd()) && was_usable) - count_of(is_absurd);
    if (is_absurd && offer.line > 0) {
      absurd.push_back(&offer);
    }
    if (was_usable && is_absurd && !any(offer.was_offline.absurd())) {
      evidence.withheld.add_id(offers.id_of(offer));
    } else if (was_usable && !is_absurd && any(offer.offline.implausible()) &&
               !any(offer.was_offline.implausible())) {
      evidence.implausible.add_id(offers.id_of(offer));
    }
    if (!offer.has_new_version && offer.offline.absurd() != offer.was_offline.absurd()) {
      ++counts.changed;
      digest += hash_of(offers.id_of(offer), offer.digest);
    }
  }
  std::ranges::sort(absurd, {}, [](const Placement* offer) { return std::pair(offer->part, offer->line); });
  for (const Placement* offer : absurd) {
    add_warning(warnings, Code::price_withheld, offer->line, offers.id_of(*offer),
                to_string(offer->terms.lowest_from(job.now)), comparison.diff.parts.at(offer->part));
    valid_until = offer->terms.sale_end.get() > job.now ? std::min(valid_until, offer->terms.sale_end.get())
                                                        : valid_until;
  }
}

}  // namespace

void place_and_weigh(const ImportJob& job, Comparison& comparison, bool confirms) {
  Store& store = job.store;
  Placements& offers = comparison.diff.records;
  const Evidence& evidence = comparison.findings.evidence;
  PlacingRules& rules =
      comparison.rules = {.guards = &job.shop.guards,
                          .rolls_back_to = job.request.rolls_back_to(),
                          .ends_expiry = confirms && comparison.before.expires_at() < job.now,
                          .pending_catalog = job.options.previewed_catalog,
                          .title_threshold = job.shop.title_threshold(),
                          .stop = job.options.stop};
  comparison.matched_before = job.feed().matched;
  PreviewedMatches previewed;
  if (rules.pending_catalog != nullptr && !rules.pending_catalog->empty()) {
    preview_catalog(job, comparison, previewed);
  }
  if (job.options.dry_run && job.request.extent() == Extent::whole) {
    preview_titles(job, comparison, previewed);
  }
  if (rules.ends_expiry) {
    add_all_offers(store, offers);
  }
  for (Placement& offer : offers.records) {
    offer.released = Prices::none;
  }
  const auto weigh = [&] {
    comparison.findings = comparison.diff;
    weigh_matches(job, comparison, previewed);
    weigh_holds(job, comparison);
    weigh_market(job, offers, comparison.before.offers == 0, comparison.findings.evidence);
  };
  place(store, offers, rules);
  weigh();
  // An approval of prices that jump in general releases them. One that is about a few does not.
  if (job.approves({Code::price_jump, ""}) &&
      is_general_jump(evidence, comparison.before.offers, job.shop.guards)) {
    rules.releases_jumps = true;
    place_again(store, offers, rules);
    weigh();
  }
  if (release_accepted_prices(job, offers,
                              judge_prices(evidence, comparison.before.offers, job.shop.guards))) {
    place_again(store, offers, rules);
    weigh();
  }
  if (job.options.observe_placed) {
    job.options.observe_placed(offers);
  }
}

}  // namespace pricefeed
