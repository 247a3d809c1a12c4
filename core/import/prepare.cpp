#include <algorithm>

#include <fmt/core.h>

#include "import/stages.hpp"
#include "net/url.hpp"

namespace pricefeed {
namespace {

void lock_feed(ImportJob& job) {
  job.lock();
  if (job.feed().is_free) {
    throw Refusal(Code::settings_invalid, fmt::format("The id {} is taken by a feed of free-form records. "
                                                      "Delete those, or give the shop's file another name.",
                                                      job.shop.id));
  }
}

/// `fingerprint` is from before anything was read.
PreparedImport prepare_file(ImportJob& job, Download download, Hash fingerprint,
                            bool releases_prices = false) {
  PreparedImport import;
  // A small shop takes little memory, and is not to wait for large ones.
  const bool is_small = download.feed->size < (4 << 20) && job.feed().offers < 50'000;
  job.place_in_memory.emplace(is_small ? nullptr : job.options.processing, job.options.stop);
  try {
    import.comparison.emplace(compare_file(job, download.feed->file, download.charset, releases_prices));
  } catch (const Refusal& broken) {
    if (info_of(broken.reason.code).outcome != Outcome::rejected) {
      throw;
    }
    import.report = refused(job.shop.id, job.now, broken);
    // A server's error page often quotes the request.
    hide_secrets(import.report.reasons.front().what, job.shop.fetch);
    hide_secrets(import.report.reasons.front().place.excerpt, job.shop.fetch);
  }
  download.settle();
  const FeedFile& file = import.file.emplace(std::move(*download.feed));
  if (import.comparison) {
    Diff& diff = import.comparison->diff;
    diff.file = {
        file.checksum, download.charset, diff.evidence.size = file.size, diff.evidence.ended_mid_line,
        fingerprint,   diff.file.reading};
  }
  import.verdict = {file.checksum, download.charset, download.validators, fingerprint};
  return import;
}

/// The last verdict, if the same file would get it again.
std::optional<Verdict> standing_verdict(const ImportJob& job, Hash fingerprint) {
  const auto verdict = job.options.full ? std::nullopt : job.store.feeds().verdict(job.feed().key);
  const CatalogChanges* previewed = job.options.previewed_catalog;
  const bool stands = verdict && verdict->fingerprint == fingerprint && job.now < verdict->valid_until &&
                      (verdict->report.outcome != Outcome::held ||
                       verdict->generation == job.generation_of(verdict->report)) &&
                      (previewed == nullptr || previewed->empty()) &&
                      job.store.folder().open_kept(job.shop.id, verdict->checksum);
  return stands ? verdict : std::nullopt;
}

PreparedImport repeat(const ImportJob& job, Verdict verdict, const Validators& validators) {
  Report report = verdict.report;
  report.run.reset();
  report.time = job.now;
  if (is_accepted(report.outcome)) {
    report.outcome = Outcome::unchanged;
    report.waived.clear();
    report.new_fields.clear();
    report.vanished_fields.clear();
    Counts& counts = report.counts;
    counts.added = counts.changed = counts.removed = 0;
    if (!job.shop.is_catalog()) {
      counts.matched = job.feed().matched;
      counts.unmatched = counts.offers - counts.matched;
      warn_of_holds(report, MarketHolds(job.store).all(job.feed().key));
    }
  }
  verdict.validators = validators;
  return {.report = std::move(report), .verdict = std::move(verdict), .confirmed_at = job.now};
}

/// A server that goes by dates alone calls a restored older file "not modified". So it is asked for the file
/// itself at least once an hour.
Validators validators_to_send(const ImportJob& job, Hash fingerprint) {
  const Validators known = standing_verdict(job, fingerprint).value_or(Verdict{}).validators;
  const Seconds age_at_next_turn = std::chrono::abs(job.now - known.received_at) + job.shop.min_interval;
  return known.etag.empty() && age_at_next_turn >= std::chrono::hours(1) ? Validators{} : known;
}

Download fetch(ImportJob& job, const Validators& validators, bool may_defer_copy) {
  const ImportOptions& options = job.options;
  Download fetched =
      download(job.shop.fetch, validators,
               {job.spool_folder(), job.shop.fetch.max_size, options.stop,
                options.progress != nullptr ? &options.progress->bytes : nullptr, may_defer_copy});
  job.now = options.clock();
  if (fetched.feed) {
    fetched.validators.received_at = job.now;
  }
  return fetched;
}

PreparedImport prepare_from(ImportJob& job, from::Source /*source*/) {
  const Hash fingerprint = fingerprint_of(job.store, job.shop);
  const auto prepare_download = [&](Download fetched) {
    PreparedImport import = prepare_file(job, std::move(fetched), fingerprint);
    import.confirmed_at = job.now;
    return import;
  };
  job.wait_for_turn();
  Download fetched = fetch(job, validators_to_send(job, fingerprint), true);
  lock_feed(job);
  const auto standing = standing_verdict(job, fingerprint);
  if (standing && (!fetched.feed ||
                   (fetched.feed->checksum == standing->checksum && fetched.charset == standing->charset))) {
    return repeat(job, *standing, fetched.validators);
  }
  try {
    if (fetched.feed) {  // Else it is not modified, but an operator has stepped in meanwhile.
      return prepare_download(std::move(fetched));
    }
  } catch (const PassingFailure&) {  // It was overwritten while it was read in place.
    job.place_in_memory.reset();
  }
  return prepare_download(fetch(job, {}, false));
}

PreparedImport prepare_from(ImportJob& job, from::Fetched& fetched) {
  lock_feed(job);
  return prepare_file(job, std::move(fetched.download), fingerprint_of(job.store, job.shop));
}

FeedFile reopen_kept(const ImportJob& job, const Verdict& verdict) {
  if (auto file = job.store.folder().open_kept(job.shop.id, verdict.checksum)) {
    if (const std::int64_t size = file->status().st_size; checksum_of(*file, {}) == verdict.checksum) {
      return {std::move(*file), size, verdict.checksum};
    }
    std::filesystem::remove(job.store.folder().of_feed(job.shop.id) / verdict.checksum);
  }
  throw Refusal(Code::storage_failed,
                "The held file is gone or damaged. Import the shop again, and approve that.");
}

/// Whether an approval of the held file is about prices that jump in general, and so releases them. Its
/// report also warns of prices that earlier runs withheld, so it takes a dry run to count the new ones.
bool is_about_a_jump(const ImportJob& job, const Verdict& held, const File& file) {
  if (std::ranges::count(held.report.reasons, Code::price_jump, &Reason::code) == 0 ||
      std::ranges::count(held.report.warnings, Code::price_withheld, &Warning::code) == 0) {
    return false;
  }
  const ImportOptions dry_run{.dry_run = true, .clock = job.options.clock};
  const Comparison trial = compare_file({job.store, job.shop, {}, dry_run}, file, held.charset, false);
  return is_general_jump(trial.diff.evidence, trial.before.offers, job.shop.guards);
}

PreparedImport prepare_from(ImportJob& job, const from::Kept& kept) {
  const Verdict& held = kept.verdict;
  const Hash fingerprint = fingerprint_of(job.store, job.shop);
  lock_feed(job);
  // The validators belong to the address, which may have changed with the settings.
  Download download{reopen_kept(job, held), held.fingerprint == fingerprint ? held.validators : Validators{},
                    held.charset};
  const bool releases_prices = is_about_a_jump(job, held, download.feed->file);
  PreparedImport import = prepare_file(job, std::move(download), fingerprint, releases_prices);
  import.confirmed_at = held.report.time;
  return import;
}

PreparedImport prepare_from(ImportJob& job, from::Nothing /*nothing*/) {
  lock_feed(job);
  return prepare_file(job, {spool({job.spool_folder()}, [](const ByteSink&) {})},
                      fingerprint_of(job.store, job.shop));
}

PreparedImport prepare_from(ImportJob& job, from::Push push) {
  lock_feed(job);
  bool confirms = false;
  PreparedImport import{.comparison = compare_push(job, *push.delta, confirms)};
  import.confirmed_at = confirms ? std::optional(job.now) : std::nullopt;
  return import;
}

PreparedImport prepare_from(ImportJob& job, from::PastRun past) {
  lock_feed(job);
  return {.comparison = compare_past_run(job, past.run)};
}

}  // namespace

PreparedImport prepare(ImportJob& job) {
  return std::visit([&](auto& start) { return prepare_from(job, start); }, job.request.start);
}

}  // namespace pricefeed
