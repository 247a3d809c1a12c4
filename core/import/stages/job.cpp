#include "import/stages/job.hpp"

#include <algorithm>

#include "import/stages/relations.hpp"
#include "store/records/stream.hpp"
#include "store/records/version_stager.hpp"

namespace pricefeed {

Hash fingerprint_of(Store& store, const ShopSettings& shop) {
  return shop.fingerprint ^ relations_stamp(store, shop.mapping.own);
}

Validators fresh_enough(const Validators& known, Time now, const ShopSettings& shop) {
  const Seconds age_at_next_turn = std::chrono::abs(now - known.received_at) + shop.min_interval;
  return known.etag.empty() && age_at_next_turn >= std::chrono::hours(1) ? Validators{.sent = known.sent}
                                                                         : known;
}

void ImportJob::wait_for_turn() {
  if (!options.dry_run) {
    turn.emplace(store.folder(), shop.id, options.stop, FeedLock::Kind::turn);
    stop_if_paused();
  }
}

void ImportJob::lock() {
  if (options.dry_run) {
    snapshot.reset();
    snapshot.emplace(store.snapshot());
  } else if (!is_locked) {
    if (!request.lock) {
      request.lock.emplace(store.folder(), shop.id, options.stop);
    }
    is_locked = true;
    if (const auto stored = store.feeds().find(shop.id); !stored || stored->is_free) {
      Transaction transaction = store.write(Store::Durability::lazy);
      store.feeds().reclaim(store.feeds().create(shop.id).key);
      transaction.commit();
    }
    VersionStager::discard_staged(store, feed().key);
  }
}

void ImportJob::unlock() {
  place_in_memory.reset();
  snapshot.reset();
  request.lock.reset();
  is_locked = false;
}

void ImportJob::stop_if_paused() const {
  // A shop whose file was deleted may have been removed, and must not come back before the daemon reloads.
  if (feed().paused || (options.scheduled && shop.is_deleted())) {
    throw Interrupted();
  }
}

std::filesystem::path ImportJob::spool_folder() const {
  return turn || request.lock ? store.folder().of_feed(shop.id) : scratch_folder();
}

std::int64_t ImportJob::generation() const {
  const Generations generations = store.feeds().generations();
  return shop.is_catalog() ? generations.commits : generations.catalog;
}

std::int64_t ImportJob::generation_of(const Report& held) const {
  const bool rests_on_market =
      std::ranges::count(held.reasons, Code::price_off_market, &Reason::code) +
          std::ranges::count(held.warnings, Code::price_implausible, &Warning::code) >
      0;
  return generation() + (rests_on_market ? Stream(store).last_position(std::nullopt) : 0);
}

std::vector<Reason> ImportJob::waivers() const {
  std::vector<Reason> waived;
  for (const Override& waiver : store.overrides().waivers(feed().key, now)) {
    waived.push_back(at_its_worst(stored_code(waiver.detail)));
  }
  return waived;
}

}  // namespace pricefeed
