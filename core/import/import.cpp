#include "import/import.hpp"

#include <fmt/core.h>

#include "fetch/download.hpp"
#include "fetch/url.hpp"
#include "import/gate.hpp"
#include "import/logbook.hpp"
#include "import/proposal.hpp"
#include "os/log.hpp"

namespace pricefeed {
namespace {

class Import {
 public:
  Import(Store& store, const ShopSettings& shop, const ImportOptions& options)
      : store_(store),
        shop_(shop),
        options_(options),
        now_(options.clock()),
        logbook_(store, shop, options) {}

  Logbook& logbook() { return logbook_; }

  Report run() {
    logbook_.stop_if_paused();
    const auto standing = options_.full ? std::nullopt : logbook_.standing_verdict(now_);
    const Landing landing{logbook_.landing_folder(), shop_.fetch.max_size, options_.stop,
                          options_.progress != nullptr ? &options_.progress->bytes : nullptr};
    const Download fetched = download(shop_.fetch, standing ? standing->validators : Validators{}, landing);
    now_ = options_.clock();
    if (standing && (!fetched.feed || (fetched.feed->checksum == standing->checksum &&
                                       fetched.charset == standing->charset))) {
      return logbook_.repeat(*standing, fetched.validators, now_);
    }
    return decide(fetched, now_, {});
  }

  Report run_again(const Verdict& held) {
    // The validators belong to the address, which may have changed with the settings.
    const Download kept{logbook_.reopen_kept(held),
                        held.fingerprint == logbook_.fingerprint() ? held.validators : Validators{},
                        held.charset};
    return decide(kept, held.report.time, held.report.reasons);
  }

  Report run_on(const Download& fetched) { return decide(fetched, now_, {}); }

  Report run_on_nothing() {
    std::vector<Reason> everything;
    for (const CodeInfo& info : all_codes()) {
      everything.push_back({info.code, "", {}, 100});
    }
    const Download empty{spool({logbook_.landing_folder()}, [](const ByteSink&) {})};
    return decide(empty, logbook_.state().confirmed_at, everything);
  }

  /// Turns what `stages` throws into a report.
  template <class Stages>
  Report attempt(const Stages& stages) {
    Report report;
    try {
      logbook_.fingerprint();
      report = stages();
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      report = logbook_.record_failure(report_of_failure(shop_.id, options_.clock(), error));
    }
    logbook_.tidy_up();
    return report;
  }

 private:
  /// A server's error page often quotes the request.
  Report without_secrets(Report report) const {
    for (Reason& reason : report.reasons) {
      hide_secrets(reason.message, shop_.fetch);
      hide_secrets(reason.place.excerpt, shop_.fetch);
    }
    return report;
  }

  Report decide(const Download& fetched, std::optional<Time> fetched_at, std::span<const Reason> waived) {
    const Gate::Pass pass(options_.processing, options_.stop);
    try {
      return options_.dry_run ? preview(fetched) : process_and_publish(fetched, fetched_at, waived);
    } catch (const Refusal& broken) {
      if (info_of(broken.reason.code).outcome != Outcome::rejected) {
        throw;
      }
      return logbook_.record_rejection(without_secrets(refused(shop_.id, now_, broken)), fetched);
    }
  }

  Report process_and_publish(const Download& fetched, std::optional<Time> fetched_at,
                             std::span<const Reason> waived) {
    Proposal proposal(store_, shop_, logbook_.state(), *fetched.feed, fetched.charset, options_, now_);
    {
      // Matched before the write lock is taken, and again under it only if the catalogue has moved meanwhile.
      const Transaction snapshot = store_.snapshot();
      proposal.assess();
    }
    logbook_.keep(*fetched.feed, proposal.report(waived).outcome);

    Transaction transaction = store_.write(Store::Durability::full);
    if (waived.empty()) {  // A pause does not stop what the operator asks for.
      logbook_.stop_if_paused();
    }
    proposal.assess();
    Report report = proposal.report(waived);
    logbook_.record(report, [&](FeedState& state) {
      if (is_accepted(report.outcome)) {
        proposal.publish(report, state);
        state.confirmed_at = fetched_at;
      }
    });
    logbook_.record_verdict(report, fetched, proposal.valid_until(report.outcome));
    transaction.commit();
    return report;
  }

  Report preview(const Download& fetched) {
    const Transaction snapshot = store_.snapshot();
    Proposal proposal(store_, shop_, logbook_.state(), *fetched.feed, fetched.charset, options_, now_);
    proposal.assess();
    Report report = proposal.report({});
    if (shop_.is_catalog() && is_accepted(report.outcome) && options_.previewed_catalog != nullptr) {
      *options_.previewed_catalog = proposal.take_key_changes();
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
  const auto held = store.feeds().verdict(import.logbook().state().key);
  if (!held || held->report.outcome != Outcome::held) {
    return std::nullopt;
  }
  inspect(held->report);
  return import.attempt([&] { return import.run_again(*held); });
}

Report import_fetched(Store& store, const ShopSettings& shop, const ImportOptions& options,
                      const Download& fetched) {
  Import import(store, shop, options);
  return import.attempt([&] { return import.run_on(fetched); });
}

Report import_nothing(Store& store, const ShopSettings& shop, const ImportOptions& options) {
  Import import(store, shop, options);
  return import.attempt([&] { return import.run_on_nothing(); });
}

Report report_of_failure(const std::string& shop, Time time, const std::exception& error) {
  if (const auto* refusal = dynamic_cast<const Refusal*>(&error)) {
    return refused(shop, time, *refusal);
  }
  const Code code = dynamic_cast<const std::runtime_error*>(&error) != nullptr ? Code::storage_failed
                                                                               : Code::internal_error;
  return refused(
      shop, time,
      {code, fmt::format("The import could not be completed: {}. {}", error.what(), info_of(code).fix)});
}

}  // namespace pricefeed
