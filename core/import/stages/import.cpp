#include "import/stages/import.hpp"

#include <array>

#include <fmt/core.h>

#include "base/os/log.hpp"
#include "import/place/market_review.hpp"
#include "import/stages/stages.hpp"
#include "model/request_error.hpp"
#include "model/thresholds.hpp"
#include "store/fault.hpp"
#include "store/operator/shop_edits.hpp"
#include "store/records/version_stager.hpp"

namespace pricefeed {
namespace {

/// Whether the console has edited the shop since the job's settings were read. An edit that comes after this
/// look is imported after this job, which holds the feed's lock.
bool has_outdated_settings(ImportJob& job) {
  const bool maps_records = !std::holds_alternative<from::Nothing>(job.request.start) &&
                            !std::holds_alternative<from::PastRun>(job.request.start);
  if (job.options.dry_run || !maps_records) {
    return false;
  }
  job.lock();
  return digest_of(ShopEdits(job.store).of(job.feed().key)) != job.shop.edits_digest;
}

/// Runs `work`, and only logs its failure, since the store may be what is failing.
template <class Work>
bool tries_to(std::string_view purpose, const ImportJob& job, const Work& work) {
  try {
    work();
    return true;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    log::error(job.shop.id, fmt::format("could not {}: {}", purpose, error.what()));
    return false;
  }
}

//  source -> checksum -> split -> parse and map -> diff -> match -> guards -> one transaction
//  \______________________ prepare ____________________/   \___ judge ___/    \___ commit __/
Report take_through_stages(ImportJob& job) {
  PreparedImport import = prepare(job);
  if (has_outdated_settings(job)) {
    const std::string why =
        "The shop's settings have just been edited in the console, so this import changed nothing. Try it "
        "again.";
    return job.request.extent() == Extent::delta
               ? throw RequestError(why)
               : refused(job.shop.id, job.now, {Code::settings_invalid, why});
  }
  // Without the price bands, judging is slow. A small import is still quicker than catching up with them.
  const bool is_large = import.comparison && import.comparison->diff.records.records.size() >
                                                 threshold::offers_banded_per_transaction;
  if (is_large && !job.options.dry_run) {
    review_all_markets(job.store, Backlog::included, job.options.clock, job.options.stop);
  }
  judge(job, import);
  if (!job.options.dry_run && (!job.request.may_commit || job.request.may_commit(import.report))) {
    commit(job, import);
    tries_to("finish the work that follows the commit", job, [&] {
      if (import.comparison && is_accepted(import.report.outcome)) {
        import.comparison->diff.hashes.save(job.store.folder(), job.shop.id);
      }
      review_all_markets(job.store, is_large ? Backlog::included : Backlog::left, job.options.clock, {});
    });
  } else if (CatalogChanges* previewed = job.options.previewed_catalog;
             previewed != nullptr && job.shop.is_catalog() && import.comparison &&
             is_accepted(import.report.outcome)) {
    *previewed = std::move(import.comparison->diff.catalog_changes);
  }
  return import.report;
}

Report record_failure(ImportJob& job, const Report& report) {
  PreparedImport failure{report};
  const auto record = [&] {
    job.lock();
    commit(job, failure);
  };
  return !job.options.dry_run && !job.request.is_aside() && tries_to("record the run", job, record)
             ? failure.report
             : report;
}

/// Removes the files and staged versions that nothing refers to any more.
void tidy_up(const ImportJob& job) {
  const FeedState feed = job.feed();
  const auto verdict = job.store.feeds().verdict(feed.key);
  std::vector<std::string> in_use{feed.accepted ? feed.accepted->checksum : "",
                                  verdict ? verdict->checksum : ""};
  std::ranges::transform(Supplements(job.store).of(feed.key), std::back_inserter(in_use),
                         &SupplementState::checksum);
  job.store.folder().keep_only(feed.name, in_use);
  VersionStager::discard_staged(job.store, feed.key);
}

}  // namespace

Report run_import(Store& store, const ShopSettings& shop, ImportRequest request,
                  const ImportOptions& options) {
  ImportJob job{store, shop, std::move(request), options};
  Report report;
  try {
    report = take_through_stages(job);
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    if (job.request.extent() == Extent::delta) {  // A push: its sender is waiting to hear of it.
      throw;
    }
    report = record_failure(job, report_of_failure(shop.id, options.clock(), error));
  }
  if (job.supplements) {
    warn_of_supplements(report, job.supplements->states);
  }
  if (job.is_locked) {
    tries_to("tidy up, which is left to the next import", job, [&] { tidy_up(job); });
  }
  return report;
}

Report import_feed(Store& store, const ShopSettings& shop, const ImportOptions& options) {
  Report report = run_import(store, shop, {}, options);
  if (!shop.supplements.empty() && !options.dry_run && !is_accepted(report.outcome) &&
      has_unapplied_supplement(store, store.feeds().state_of(shop.id).key)) {
    const auto is_fine = [](const Report& aside) { return is_accepted(aside.outcome); };
    if (const Report aside =
            run_import(store, shop, {.start = from::LastAccepted{}, .may_commit = is_fine}, options);
        aside.run) {
      report.notes.push_back(fmt::format("Run {} has applied the supplements to the last accepted feed: {}.",
                                         *aside.run, summary_of(aside)));
    }
  }
  return report;
}

Report report_of_failure(const std::string& shop, Time time, const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) {
    return refused(shop, time, *refusal);
  }
  if (const auto* fault = dynamic_cast<const DatabaseFault*>(&error)) {
    return refused(shop, time, {fault->code, fault->what()});
  }
  const Code code = dynamic_cast<const std::runtime_error*>(&error) != nullptr ? Code::storage_failed
                                                                               : Code::internal_error;
  return refused(
      shop, time,
      {code, fmt::format("The import could not be completed: {}. {}", error.what(), info_of(code).fix)});
}

}  // namespace pricefeed
