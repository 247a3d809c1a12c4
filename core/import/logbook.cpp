#include "import/logbook.hpp"

#include <array>

#include <fmt/core.h>

#include "import/proposal.hpp"
#include "import/relations.hpp"
#include "os/log.hpp"

namespace pricefeed {

Hash fingerprint_of(Store& store, const ShopSettings& shop) {
  return shop.fingerprint ^ relations_stamp(store, shop.mapping.own);
}

Logbook::Logbook(Store& store, const ShopSettings& shop, const ImportOptions& options)
    : store_(store), shop_(shop), options_(options), started_at_(options.clock()) {
  if (options.dry_run) {
    return;
  }
  if (!store.feeds().find(shop.id)) {
    Transaction transaction = store.write(Store::Durability::lazy);
    store.feeds().create(shop.id);
    transaction.commit();
  }
}

void Logbook::wait_for_turn() {
  if (!options_.dry_run) {
    turn_.emplace(store_.folder(), shop_.id, options_.stop, FeedFolder::Lock::download);
  }
}

void Logbook::lock() {
  if (!options_.dry_run && !folder_) {
    folder_.emplace(store_.folder(), shop_.id, options_.stop);
    sweep(store_, state().key);
  }
}

FeedState Logbook::state() {
  return store_.feeds().find(shop_.id).value_or(FeedState{});
}

Hash Logbook::fingerprint() {
  if (!fingerprint_) {
    fingerprint_ = fingerprint_of(store_, shop_);
  }
  return *fingerprint_;
}

void Logbook::stop_if_paused() {
  // A shop whose file was deleted may have been removed, and must not come back before the daemon reloads.
  if (!options_.dry_run && (state().paused || (options_.scheduled && shop_.is_deleted()))) {
    throw Interrupted();
  }
}

std::filesystem::path Logbook::landing_folder() const {
  return turn_ ? turn_->path() : folder_ ? folder_->path() : scratch_folder();
}

std::filesystem::path Logbook::kept_path(const Verdict& verdict) const {
  return FeedFolder::file_path(store_.folder(), shop_.id, verdict.checksum);
}

std::optional<Verdict> Logbook::standing_verdict(Time now) {
  auto verdict = store_.feeds().verdict(state().key);
  const bool stands =
      verdict && verdict->fingerprint == fingerprint() && now < verdict->valid_until &&
      (verdict->report.outcome != Outcome::held || verdict->generation == generation_for(store_, shop_)) &&
      (options_.previewed_catalog == nullptr || options_.previewed_catalog->empty()) &&
      std::filesystem::exists(kept_path(*verdict));
  return stands ? verdict : std::nullopt;
}

Report Logbook::repeat(Verdict verdict, const Validators& validators, Time now) {
  Report& report = verdict.report;
  report.run.reset();
  report.time = now;
  if (is_accepted(report.outcome)) {
    report.outcome = Outcome::unchanged;
    report.waived.clear();
    report.new_fields.clear();
    report.vanished_fields.clear();
    Counts& counts = report.counts;
    counts.added = counts.changed = counts.removed = 0;
    if (!shop_.is_catalog()) {
      counts.matched = state().matched;
      counts.unmatched = counts.offers - counts.matched;
    }
  }
  if (!options_.dry_run) {
    Transaction transaction = store_.write(Store::Durability::lazy);
    record(report, [&](FeedState& state) {
      state.confirmed_at = is_accepted(report.outcome) ? now : state.confirmed_at;
    });
    verdict.validators = validators;
    verdict.valid_until =
        store_.feeds().verdict(state().key).value().valid_until;  // A waiver may just have ended it.
    store_.feeds().save_verdict(state().key, verdict);
    transaction.commit();
  }
  return report;
}

void Logbook::keep(const FeedFile& feed, Outcome outcome) {
  // Only a held file is needed again, and it is verified before it is approved.
  if (outcome == Outcome::held) {
    feed.file.sync();
  }
  folder_->keep(feed.file, feed.checksum);
}

FeedFile Logbook::reopen_kept(const Verdict& verdict) {
  const auto path = kept_path(verdict);
  if (std::filesystem::exists(path)) {
    if (FeedFile feed = reopen(path); feed.checksum == verdict.checksum) {
      return feed;
    }
    std::filesystem::remove(path);
  }
  throw Refusal(Code::storage_failed,
                "The held file is gone or damaged. Import the shop again, and approve that.");
}

void Logbook::record(Report& report, const std::function<void(FeedState&)>& update) {
  FeedState feed = state();
  feed.last_run = report.run = store_.runs().add(feed.key, report);
  feed.failures = report.outcome == Outcome::failed ? feed.failures + 1 : 0;
  feed.successes = is_accepted(report.outcome) ? feed.successes + 1 : 0;
  feed.expire_after = shop_.expire_after;
  if (options_.scheduled) {
    feed.polled_at = report.time;
    feed.retry_after = report.retry_after;
  }
  if (options_.scheduled && options_.full && report.outcome != Outcome::failed) {
    feed.read_whole_at = started_at_;
  }
  update(feed);
  if (is_accepted(report.outcome)) {
    store_.runs().set_file(*report.run, feed.accepted.value());
  }
  store_.feeds().save(feed);
}

void Logbook::record_verdict(const Report& report, const Download& fetched, Time valid_until) {
  store_.feeds().save_verdict(state().key,
                              {fetched.feed->checksum, fetched.charset, fetched.validators, fingerprint(),
                               generation_for(store_, shop_), valid_until, report});
}

Report Logbook::record_rejection(Report report, const Download& fetched) {
  if (!options_.dry_run) {
    keep(*fetched.feed, report.outcome);
    Transaction transaction = store_.write(Store::Durability::full);
    record(report, [](FeedState&) {});
    record_verdict(report, fetched, never);
    transaction.commit();
  }
  return report;
}

Report Logbook::record_failure(Report report) noexcept {
  try {
    if (!options_.dry_run) {
      Transaction transaction = store_.write(Store::Durability::lazy);
      record(report, [](FeedState&) {});
      if (report.outcome == Outcome::rejected) {  // A newer file, however broken, replaces the last.
        store_.feeds().clear_verdict(state().key);
      }
      transaction.commit();
    }
  } catch (const std::exception& error) {
    report.run.reset();
    log::error(shop_.id, fmt::format("the run cannot be recorded: {}", error.what()));
  }
  return report;
}

void Logbook::tidy_up() noexcept {
  try {
    if (!options_.dry_run) {
      const FeedState feed = state();
      folder_->keep_only(std::array{feed.accepted.value_or(AcceptedFile{}).checksum,
                                    store_.feeds().verdict(feed.key).value_or(Verdict{}).checksum});
      sweep(store_, feed.key);
    }
  } catch (const std::exception& error) {
    log::warn(shop_.id, fmt::format("tidying up is left to the next import: {}", error.what()));
  }
}

}  // namespace pricefeed
