#include "operate/inspect/held_samples.hpp"

#include <cmath>
#include <map>

#include "import/stages/kept_download.hpp"
#include "model/placement.hpp"
#include "rules/guard/guards.hpp"

namespace pricefeed {

static double weight_of(const Offer& before, const Offer& after, Time now) {
  const auto amount = [&](const Offer& offer) {
    return static_cast<double>(lowest_price(offer, now).e4 + 1);
  };
  return std::abs(std::log(amount(after) / amount(before))) + (before.currency != after.currency ? 1 : 0) +
         (loses_field(before, after) ? 0.5 : 0);
}

static void mark_offline(Samples& samples, Store& store, const FeedState& feed,
                         std::map<std::string, std::optional<OfflineReason>>& offline_after, Time now) {
  for (auto* some : {&samples.added, &samples.changed, &samples.removed}) {
    for (Sample& sample : *some) {
      const auto stored = sample.before ? store.records().current(feed.key, sample.before->id) : std::nullopt;
      sample.offline_before = stored ? stored->offline_reason(feed, now) : std::nullopt;
      sample.offline_after = sample.after ? offline_after[sample.after->id] : std::nullopt;
    }
  }
}

Samples sample_changes(Store& store, const std::string& shop, ImportOptions options,
                       const std::function<Report(const ImportOptions&)>& run) {
  constexpr std::size_t most_samples = 10;
  Samples samples;
  std::multimap<double, Sample, std::greater<>> changed;
  std::map<std::string, std::optional<OfflineReason>> offline;
  options.dry_run = true;
  options.observe_change = [&, now = options.clock()](const Offer* before, const Offer* after) {
    if (before == nullptr || after == nullptr) {
      if (std::vector<Sample>& some = before == nullptr ? samples.added : samples.removed;
          some.size() < most_samples) {
        some.push_back(before == nullptr ? Sample{{}, *after} : Sample{*before, {}});
      }
    } else if (const double weight = weight_of(*before, *after, now);
               changed.size() < most_samples || weight > changed.rbegin()->first) {
      changed.emplace(weight, Sample{*before, *after});
      if (changed.size() > most_samples) {
        changed.erase(std::prev(changed.end()));
      }
    }
  };
  options.observe_placed = [&](const Placements& placed) {
    for (const Placement& offer : placed.records) {
      if (const auto reason = offer.standing().offline_reason(offer.terms, never, placed.now);
          reason && !offer.is_removed) {
        offline.emplace(placed.id_of(offer), reason);
      }
    }
  };
  samples.counts = run(options).counts;
  for (auto& [weight, sample] : changed) {
    samples.changed.push_back(std::move(sample));
  }
  if (shop != catalog_id) {
    mark_offline(samples, store, store.feeds().state_of(shop), offline, options.clock());
  }
  return samples;
}

Samples sample_held_changes(Store& store, const ShopSettings& shop, ImportOptions options) {
  const auto verdict = store.feeds().verdict(store.feeds().state_of(shop.id).key);
  auto kept =
      verdict ? kept_download(store.folder(), shop.id, verdict->checksum, verdict->charset) : std::nullopt;
  if (!kept) {
    return {};
  }
  return sample_changes(store, shop.id, std::move(options), [&](const ImportOptions& dry_run) {
    return run_import(
        store, shop, {from::Fetched{std::move(*kept)}, Approval{.waived = verdict->report.reasons}}, dry_run);
  });
}

}  // namespace pricefeed
