#include <algorithm>

#include <fmt/core.h>

#include "base/net/url.hpp"
#include "feed/unpack/gunzip.hpp"
#include "feed/unpack/unpack.hpp"
#include "import/place/markets.hpp"
#include "import/stages/stages.hpp"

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

SpoolOptions spooling_for(const ImportJob& job) {
  const ImportOptions& options = job.options;
  // Whether a supplement counts depends on the checksum of the main feed's content, however that is packed.
  return {job.spool_folder(), job.shop.fetch.max_size, options.stop,
          options.progress != nullptr ? &options.progress->bytes : nullptr, job.shop.supplements.empty()};
}

/// What is wrong with a gzip shows only once it is unpacked to its end.
Comparison compare_or_unpack(const ImportJob& job, Download& download) {
  try {
    return compare_file(job, download);
  } catch (const Refusal&) {
    if (!Gunzip::stated_size(download.feed->file)) {
      throw;
    }
  }
  download.feed = unpack(std::move(*download.feed), spooling_for(job).unpacking_all());
  return compare_file(job, download);
}

/// `fingerprint` is from before anything was read.
PreparedImport prepare_file(ImportJob& job, Download download, Hash fingerprint) {
  PreparedImport import;
  // A small shop takes little memory, and is not to wait for large ones.
  const bool is_small = download.feed->size < (4 << 20) && job.feed().offers < 50'000;
  job.place_in_memory.emplace(is_small ? nullptr : job.options.processing, job.options.stop);
  try {
    import.comparison.emplace(compare_or_unpack(job, download));
  } catch (const Refusal& broken) {
    if (info_of(broken.reason.code).outcome != Outcome::rejected || download.feed->file.descriptor() < 0) {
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
    AcceptedFile& accepted = import.comparison->diff.file;
    accepted.checksum = file.checksum;
    accepted.charset = download.charset;
    accepted.fingerprint = fingerprint;
  }
  import.verdict = {file.checksum, download.charset, download.validators, fingerprint};
  return import;
}

/// The last verdict, if it was made under these settings and its file is still kept.
std::optional<Verdict> kept_verdict(const ImportJob& job, Hash fingerprint) {
  const auto verdict = job.options.full ? std::nullopt : job.store.feeds().verdict(job.feed().key);
  return verdict && verdict->fingerprint == fingerprint &&
                 job.store.folder().open_kept(job.shop.id, verdict->checksum)
             ? verdict
             : std::nullopt;
}

/// Whether the same file would get that verdict again.
bool stands(const Verdict& verdict, const ImportJob& job) {
  const CatalogChanges* previewed = job.options.previewed_catalog;
  return job.now < verdict.valid_until &&
         (!is_accepted(verdict.report.outcome) || job.now <= job.feed().expires_at()) &&
         (verdict.report.outcome != Outcome::held ||
          verdict.generation == job.generation_of(verdict.report)) &&
         (previewed == nullptr || previewed->empty()) && !job.supplements->have_changed;
}

/// Nothing when the file is gone or damaged.
std::optional<FeedFile> reopen_kept(const ImportJob& job, const std::string& checksum) {
  if (auto file = job.store.folder().open_kept(job.shop.id, checksum)) {
    if (checksum_of(*file, job.options.stop) == checksum) {
      const std::int64_t size = content_size(*file);
      return FeedFile{std::move(*file), size, checksum};
    }
    if (!job.options.dry_run) {
      std::filesystem::remove(job.store.folder().of_feed(job.shop.id) / checksum);
    }
  }
  return std::nullopt;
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
      warn_of_holds(report, job.store, job.feed().key);
    }
  }
  verdict.validators = validators;
  return {.report = std::move(report), .verdict = std::move(verdict), .confirmed_at = job.now};
}

Download fetch(ImportJob& job, const Validators& validators, bool may_defer_copy) {
  SpoolOptions spooling = spooling_for(job);
  spooling.may_defer_copy = may_defer_copy && spooling.keeps_gzip;
  Download fetched = download(job.shop, validators, spooling);
  job.now = job.options.clock();
  if (fetched.validators.received_at == Time{}) {
    fetched.validators.received_at = job.now;
  }
  return fetched;
}

PreparedImport prepare_from(ImportJob& job, from::Source /*source*/) {
  const Hash fingerprint = fingerprint_of(job.store, job.shop);
  job.wait_for_turn();
  job.supplements = fetch_supplements(job);
  const Verdict asked_about = kept_verdict(job, fingerprint).value_or(Verdict{});
  Download fetched = fetch(job, fresh_enough(asked_about.validators, job.now, job.shop), true);
  lock_feed(job);

  const auto last = kept_verdict(job, fingerprint);
  const bool is_last_file =
      last && (fetched.feed ? fetched.feed->checksum == last->checksum && fetched.charset == last->charset
                            : last->checksum == asked_about.checksum);
  if (is_last_file && stands(*last, job)) {
    return repeat(job, *last, fetched.validators);
  }
  if (is_last_file && !fetched.feed) {
    fetched = {reopen_kept(job, last->checksum), fetched.validators, last->charset};
  }
  const auto prepare_download = [&] {
    PreparedImport import = prepare_file(job, std::move(fetched), fingerprint);
    import.confirmed_at = job.now;
    return import;
  };
  try {
    if (fetched.feed) {  // Else it is not modified, but the kept file is gone or damaged.
      return prepare_download();
    }
  } catch (const PassingFailure&) {  // It was overwritten while it was read in place.
  }
  job.unlock();
  fetched = fetch(job, {}, false);
  lock_feed(job);
  return prepare_download();
}

PreparedImport prepare_from(ImportJob& job, from::LastAccepted /*last*/) {
  const Hash fingerprint = fingerprint_of(job.store, job.shop);
  job.wait_for_turn();
  lock_feed(job);
  const AcceptedFile accepted = job.feed().accepted.value_or(AcceptedFile{});
  const Verdict newest = job.store.feeds().verdict(job.feed().key).value_or(Verdict{});
  // If that very file is held, it is held for the supplement.
  const bool is_held = newest.checksum == accepted.checksum && job.now < newest.valid_until &&
                       !is_accepted(newest.report.outcome);
  auto file =
      accepted.fingerprint == fingerprint && !is_held ? reopen_kept(job, accepted.checksum) : std::nullopt;
  return file ? prepare_file(job, {std::move(file), {}, accepted.charset}, fingerprint) : PreparedImport{};
}

PreparedImport prepare_from(ImportJob& job, from::Fetched& fetched) {
  if (fetched.fetches_supplements) {
    job.supplements = fetch_supplements(job);
  }
  lock_feed(job);
  return prepare_file(job, std::move(fetched.download), fingerprint_of(job.store, job.shop));
}

PreparedImport prepare_from(ImportJob& job, const from::Kept& kept) {
  const Verdict& held = kept.verdict;
  const Hash fingerprint = fingerprint_of(job.store, job.shop);
  lock_feed(job);
  // The validators belong to the address, which may have changed with the settings.
  Download download{reopen_kept(job, held.checksum),
                    held.fingerprint == fingerprint ? held.validators : Validators{}, held.charset};
  if (!download.feed) {
    throw Refusal(Code::storage_failed,
                  "The held file is gone or damaged. Import the shop again, and approve that.");
  }
  PreparedImport import = prepare_file(job, std::move(download), fingerprint);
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
