#include "import/import.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "fetch/url.hpp"
#include "import/gate.hpp"
#include "import/logbook.hpp"
#include "import/proposal.hpp"

namespace pricefeed {
namespace {

/// What an operator adds to an import. Without an action it is an ordinary one.
struct Intervention {
  Override entry{};
  std::vector<Reason> waived{};
  bool releases_prices = false;
  std::optional<Time> confirmed_at{};  ///< When the shop last stood by what will be online.
};

std::vector<Reason> every_reason() {
  std::vector<Reason> reasons;
  for (const CodeInfo& info : all_codes()) {
    reasons.push_back(at_its_worst(info.code));
  }
  return reasons;
}

class Import {
 public:
  Import(Store& store, const ShopSettings& shop, const ImportOptions& options)
      : store_(store),
        shop_(shop),
        options_(options),
        now_(options.clock()),
        logbook_(store, shop, options) {}

  Logbook& logbook() { return logbook_; }

  /// The way of a feed.
  Report run() {
    logbook_.wait_for_turn();
    logbook_.stop_if_paused();
    Download fetched = fetch(validators_to_send(), true);
    logbook_.lock();
    const auto standing = standing_verdict();
    if (standing && (!fetched.feed || (fetched.feed->checksum == standing->checksum &&
                                       fetched.charset == standing->charset))) {
      return logbook_.repeat(*standing, fetched.validators, now_);
    }
    try {
      if (fetched.feed) {  // Else it is not modified, but an operator has stepped in meanwhile.
        return decide(fetched, {.confirmed_at = now_});
      }
    } catch (const PassingFailure&) {  // It was overwritten while it was read in place.
    }
    fetched = fetch({}, false);
    return decide(fetched, {.confirmed_at = now_});
  }

  Report run_on(Download& fetched) {
    logbook_.lock();
    return decide(fetched, {.confirmed_at = now_});
  }

  Report approve(const Verdict& held) {
    // The validators belong to the address, which may have changed with the settings.
    Download kept{logbook_.reopen_kept(held),
                  held.fingerprint == logbook_.fingerprint() ? held.validators : Validators{}, held.charset};
    const std::vector<Reason>& asked = to_approve(held.report);
    return decide(kept, {entry("approve", codes_of(asked)), asked, is_about_a_fall(held.report, kept),
                         held.report.time});
  }

  Report push(Delta& delta) {
    check_is_no_free_feed();
    logbook_.lock();
    const FeedState before = logbook_.state();
    Proposal proposal(store_, shop_, before, options_, now_,
                      [&] { return diff_delta(store_, before, delta, shop_, options_, now_); });
    assess(proposal);
    if (options_.dry_run) {
      return proposal.report({});
    }
    Report report = publish(proposal, {.confirmed_at = delta.confirms ? now_ : before.confirmed_at},
                            [&](const Report& made, FeedState& state) {
                              if (delta.confirms && is_accepted(made.outcome)) {
                                state.silent_for = {};
                              }
                              store_.feeds().clear_verdict(state.key);
                            });
    logbook_.tidy_up();
    return report;
  }

  Report remove() {
    logbook_.lock();
    Download empty{spool({logbook_.landing_folder()}, [](const ByteSink&) {})};
    Transaction transaction = store_.write(Store::Durability::lazy);
    store_.feeds().save_doubts(logbook_.state().key, {});  // The id may go to another shop.
    transaction.commit();
    return decide(empty, {entry("remove", ""), every_reason(), false, logbook_.state().confirmed_at});
  }

  Report roll_back(RunId run) {
    const FeedState before = logbook_.state();
    Proposal proposal(store_, shop_, before, options_, now_,
                      [&] { return diff_to_run(store_, before, run, shop_, now_); });
    return publish(
        proposal,
        {entry("rollback", fmt::format("to run {}", run)), every_reason(), false, before.confirmed_at},
        [&](const Report&, FeedState& state) {
          state.paused = true;
          store_.feeds().clear_verdict(state.key);
        });
  }

  /// Turns what `stages` throws into a report.
  template <class Stages>
  Report attempt(const Stages& stages) {
    Report report;
    try {
      check_is_no_free_feed();
      logbook_.fingerprint();
      report = stages();
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      logbook_.lock();
      report = logbook_.record_failure(report_of_failure(shop_.id, options_.clock(), error));
    }
    logbook_.tidy_up();
    return report;
  }

 private:
  void check_is_no_free_feed() {
    if (const FeedState state = logbook_.state(); state.is_free && !options_.dry_run) {
      Transaction transaction = store_.write(Store::Durability::lazy);
      store_.feeds().reclaim(state.key);
      transaction.commit();
    }
    if (logbook_.state().is_free) {
      throw Refusal(Code::settings_invalid, fmt::format("The id {} is taken by a feed of free-form records. "
                                                        "Delete those, or give the shop's file another name.",
                                                        shop_.id));
    }
  }

  std::optional<Verdict> standing_verdict() {
    return options_.full ? std::nullopt : logbook_.standing_verdict(now_);
  }

  /// A server that goes by dates alone calls a restored older file "not modified". So it is asked for the
  /// file itself at least once an hour.
  Validators validators_to_send() {
    const Validators known = standing_verdict().value_or(Verdict{}).validators;
    const Seconds age_at_next_turn = std::chrono::abs(now_ - known.received_at) + shop_.min_interval;
    return known.etag.empty() && age_at_next_turn >= std::chrono::hours(1) ? Validators{} : known;
  }

  Override entry(std::string action, std::string detail) const {
    return {.action = std::move(action), .by = options_.by, .time = now_, .detail = std::move(detail)};
  }

  /// The report also warns of prices that earlier runs withheld, so it takes a dry run to count the new ones.
  bool is_about_a_fall(const Report& held, const Download& kept) {
    if (std::ranges::count(held.reasons, Code::price_jump, &Reason::code) == 0 ||
        std::ranges::count(held.warnings, Code::price_withheld, &Warning::code) == 0) {
      return false;
    }
    const FeedState before = logbook_.state();
    OpenedFeed feed(kept.feed->file, kept.charset, shop_, store_);
    const Diff diff = diff_feed(store_, before, feed, shop_, {.dry_run = true}, now_, false);
    return is_general_fall(diff.evidence, before.offers, shop_.guards);
  }

  Download fetch(const Validators& validators, bool may_defer_copy) {
    Download fetched =
        download(shop_.fetch, validators,
                 {logbook_.landing_folder(), shop_.fetch.max_size, options_.stop,
                  options_.progress != nullptr ? &options_.progress->bytes : nullptr, may_defer_copy});
    now_ = options_.clock();
    if (fetched.feed) {
      fetched.validators.received_at = now_;
    }
    return fetched;
  }

  Report decide(Download& fetched, const Intervention& intervention) {
    const Gate::Pass pass(options_.processing, options_.stop);
    try {
      return options_.dry_run ? preview(fetched) : process_and_publish(fetched, intervention);
    } catch (const Refusal& broken) {
      if (info_of(broken.reason.code).outcome != Outcome::rejected) {
        throw;
      }
      fetched.settle();
      // A server's error page often quotes the request.
      Report report = refused(shop_.id, now_, broken);
      hide_secrets(report.reasons.front().what, shop_.fetch);
      hide_secrets(report.reasons.front().place.excerpt, shop_.fetch);
      return logbook_.record_rejection(report, fetched);
    }
  }

  Proposal process(Download& fetched, bool releases_prices) {
    const FeedState before = logbook_.state();
    return {store_, shop_, before, options_, now_, [&] {
              Diff diff = [&] {
                OpenedFeed feed(fetched.feed->file, fetched.charset, shop_, store_);
                return diff_feed(store_, before, feed, shop_, options_, now_, releases_prices);
              }();
              fetched.settle();
              diff.file = {fetched.feed->checksum, fetched.charset, fetched.feed->size,
                           diff.evidence.ended_mid_line, logbook_.fingerprint()};
              return diff;
            }};
  }

  Report process_and_publish(Download& fetched, const Intervention& intervention) {
    Proposal proposal = process(fetched, intervention.releases_prices);
    assess(proposal);
    logbook_.keep(*fetched.feed, proposal.report(intervention.waived).outcome);
    return publish(proposal, intervention, [&](const Report& report, FeedState&) {
      logbook_.record_verdict(report, fetched, proposal.valid_until(report.outcome));
    });
  }

  /// Matches before the write lock is taken, so that under it there is work only if the catalogue has moved.
  void assess(Proposal& proposal) {
    const Transaction snapshot = store_.snapshot();
    proposal.assess();
  }

  /// The one commit, in which `remember` adds what the next import needs.
  template <class Remember>
  Report publish(Proposal& proposal, Intervention intervention, const Remember& remember) {
    Transaction transaction = store_.write(Store::Durability::full);
    if (intervention.entry.action.empty()) {
      logbook_.stop_if_paused();
    }
    proposal.assess();
    Report report = proposal.report(intervention.waived);
    logbook_.record(report, [&](FeedState& state) {
      if (is_accepted(report.outcome)) {
        proposal.publish(report, state);
        state.confirmed_at = intervention.confirmed_at;
      }
      if (is_accepted(report.outcome) && !intervention.entry.action.empty()) {
        intervention.entry.run = report.run;
        store_.overrides().add(state.key, intervention.entry);
      }
      remember(report, state);
    });
    transaction.commit();
    return report;
  }

  Report preview(Download& fetched) {
    const Transaction snapshot = store_.snapshot();
    Proposal proposal = process(fetched, false);
    proposal.assess();
    Report report = proposal.report({});
    if (shop_.is_catalog() && is_accepted(report.outcome) && options_.previewed_catalog != nullptr) {
      *options_.previewed_catalog = proposal.take_catalog_changes();
    }
    return report;
  }

  Store& store_;
  const ShopSettings& shop_;
  const ImportOptions& options_;
  Time now_;
  Logbook logbook_;
};

}  // namespace

Report import_feed(Store& store, const ShopSettings& shop, const ImportOptions& options) {
  try {
    Import import(store, shop, options);
    return import.attempt([&] { return import.run(); });
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    return report_of_failure(shop.id, options.clock(), error);
  }
}

std::optional<Report> import_held(Store& store, const ShopSettings& shop, const ImportOptions& options,
                                  const Inspect& inspect) {
  Import import(store, shop, options);
  import.logbook().lock();
  const auto held = store.feeds().verdict(import.logbook().state().key);
  if (!held || to_approve(held->report).empty()) {
    return std::nullopt;
  }
  inspect(held->report);
  return import.attempt([&] { return import.approve(*held); });
}

Report import_fetched(Store& store, const ShopSettings& shop, const ImportOptions& options,
                      Download& fetched) {
  Import import(store, shop, options);
  return import.attempt([&] { return import.run_on(fetched); });
}

Report import_pushed(Store& store, const ShopSettings& shop, const ImportOptions& options, Delta& delta) {
  return Import(store, shop, options).push(delta);
}

Report import_nothing(Store& store, const ShopSettings& shop, const ImportOptions& options) {
  Import import(store, shop, options);
  return import.attempt([&] { return import.remove(); });
}

Report import_past(Store& store, const ShopSettings& shop, const ImportOptions& options, RunId run,
                   const std::function<void()>& check) {
  Import import(store, shop, options);
  import.logbook().lock();
  check();
  return import.attempt([&] { return import.roll_back(run); });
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
