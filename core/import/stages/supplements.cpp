#include "import/stages/supplements.hpp"

#include <algorithm>

#include "base/net/url.hpp"
#include "base/os/log.hpp"
#include "base/text/wording.hpp"
#include "import/stages/job.hpp"
#include "import/stages/supplement_file.hpp"

namespace pricefeed {

namespace {

std::optional<File> kept_file_of(Store& store, const ShopSettings& shop, const SupplementState& state) {
  return store.folder().open_kept(shop.id, state.checksum);
}

/// One supplement on its way from its stored state to its next.
struct Refresh {
  const ImportJob& job;
  const Supplement& supplement;
  SupplementState state;
  std::optional<FeedFile> new_file{};
  std::shared_ptr<const Overlay> overlay{};
  bool has_changed = false;

  void run() {
    try {
      fetch();
      state.trouble.what.clear();
      state.failures = 0;
    } catch (const Refusal& refusal) {
      note_trouble(refusal.reason);
    }
    const bool is_stale = !state.checksum.empty() && job.now - state.changed_at >= supplement.stale_after;
    has_changed = std::exchange(state.is_stale, is_stale) != is_stale || has_changed;
    state.is_applied = state.is_applied && !has_changed;
  }

  void fetch() {
    const ShopSettings& feed = *supplement.feed;
    const bool is_kept = kept_file_of(job.store, job.shop, state).has_value();
    const bool is_known = is_kept && !job.options.full && state.settings == job.shop.fingerprint;
    Download fetched =
        download(feed, is_known ? fresh_enough(state.validators, job.now, job.shop) : Validators{},
                 {job.spool_folder(), feed.fetch.max_size, job.options.stop});
    if (fetched.validators.received_at == Time{}) {
      fetched.validators.received_at = job.now;
    }
    if (fetched.feed && (!is_known || fetched.feed->checksum != state.checksum)) {
      take(fetched);
      has_changed = has_changed || !is_kept;
    }
    state.validators = fetched.validators;
  }

  void take(Download& fetched) {
    const bool is_kept_file = fetched.feed->checksum == state.checksum;
    SupplementFile file = [&] {
      try {
        return read_supplement(job.store, job.shop, supplement, fetched.feed->file, fetched.charset, state,
                               job.now);
      } catch (const Refusal&) {
        if (is_kept_file) {  // It is no good under the new settings.
          state.checksum.clear();
          has_changed = true;
        }
        throw;
      }
    }();

    if (file.overlay->digest() != state.digest || state.changed_at == Time{}) {
      state.changed_at = job.now;
      state.main_checksum.clear();
      has_changed = true;
    }
    state.settings = job.shop.fingerprint;
    state.checksum = fetched.feed->checksum;
    state.charset = fetched.charset;
    state.date = file.date;
    state.records = file.overlay->size();
    state.ended_mid_line = file.ended_mid_line;
    state.digest = file.overlay->digest();
    overlay = std::move(file.overlay);
    new_file = std::move(fetched.feed);
  }

  void note_trouble(const Reason& cause) {
    const std::string told = told_to_shop(cause);
    state.failures = info_of(cause.code).outcome == Outcome::failed ? state.failures + 1 : 0;
    state.trouble.what =
        fmt::format("The supplement {} is not taken{}. {}", supplement.name,
                    state.checksum.empty() ? "" : ", and its last good file stays in use", told);
    state.trouble.hint = told == cause.what ? cause.hint : cause.message();
    hide_secrets(state.trouble.what, supplement.feed->fetch);
  }
};

void store_supplements(const ImportJob& job, const std::vector<Refresh>& refreshed,
                       const FetchedSupplements& fetched) {
  Store& store = job.store;
  const FeedLock lock(store.folder(), job.shop.id, job.options.stop);
  for (const Refresh& one : refreshed) {
    if (one.new_file) {
      one.new_file->file.sync();
      store.folder().keep(job.shop.id, one.new_file->file, one.new_file->checksum);
    }
  }
  Transaction transaction =
      store.write(fetched.have_changed ? Store::Durability::full : Store::Durability::lazy);
  const FeedKey feed = store.feeds().create(job.shop.id).key;
  Supplements(store).save(feed, fetched.states);
  if (fetched.have_changed) {
    store.feeds().expire_verdict(feed);
  }
  transaction.commit();
}

}  // namespace

FetchedSupplements fetch_supplements(const ImportJob& job) {
  const std::vector<SupplementState> stored = Supplements(job.store).of(job.feed().key);
  std::vector<Refresh> refreshed;
  FetchedSupplements fetched;
  for (const Supplement& supplement : job.shop.supplements) {
    const auto before = std::ranges::find(stored, supplement.name, &SupplementState::name);
    Refresh& one = refreshed.emplace_back(
        Refresh{job, supplement, before != stored.end() ? *before : SupplementState{supplement.name}});
    one.run();
    fetched.states.push_back(one.state);
    fetched.overlays[supplement.name] = one.overlay;
    fetched.have_changed = fetched.have_changed || one.has_changed;
  }
  if (!job.options.dry_run && !(stored.empty() && refreshed.empty())) {
    store_supplements(job, refreshed, fetched);
  }
  return fetched;
}

Overlays overlays_for(Store& store, const ShopSettings& shop, const std::string& main_checksum,
                      const FetchedSupplements* fetched) {
  const auto states = fetched != nullptr         ? fetched->states
                      : shop.supplements.empty() ? std::vector<SupplementState>()
                                                 : Supplements(store).of(store.feeds().state_of(shop.id).key);
  Overlays overlays;
  for (const Supplement& supplement : shop.supplements) {
    const auto state = std::ranges::find(states, supplement.name, &SupplementState::name);
    if (state == states.end() || !state->counts_for(main_checksum)) {
      continue;
    }
    if (fetched != nullptr && fetched->overlays.at(supplement.name)) {
      overlays.push_back(fetched->overlays.at(supplement.name));
    } else if (const auto file = kept_file_of(store, shop, *state)) {
      try {
        overlays.push_back(
            read_supplement(store, shop, supplement, *file, state->charset, *state, state->changed_at)
                .overlay);
      } catch (const Refusal& refusal) {  // Its settings have changed, and it has brought no good file since.
        log::warn(shop.id, fmt::format("the last good file of the supplement {} is left out: {}",
                                       supplement.name, refusal.reason.what));
      }
    }
  }
  return overlays;
}

bool has_unapplied_supplement(Store& store, FeedKey feed) {
  return std::ranges::count(Supplements(store).of(feed), false, &SupplementState::is_applied) > 0;
}

std::vector<Reason> troubles_of(const SupplementState& state, Time now) {
  std::vector<Reason> troubles(state.trouble.what.empty() ? 0 : 1, state.trouble);
  if (state.is_stale) {
    troubles.push_back(make_reason(
        Code::supplement_stale,
        fmt::format(
            "The supplement {} has brought no change for {}, so it gives way to any newer main feed. {}",
            state.name, roughly(now - state.changed_at), info_of(Code::supplement_stale).fix)));
  }
  return troubles;
}

void warn_of_supplements(Report& report, const std::vector<SupplementState>& states) {
  std::erase_if(report.warnings, [](const Warning& warning) {
    return warning.code == Code::supplement_broken || warning.code == Code::supplement_stale;
  });
  for (const SupplementState& state : states) {
    for (const Reason& trouble : troubles_of(state, report.time)) {
      add_warnings(report.warnings,
                   {{trouble.code, 1, {{0, "", printable(trouble.what, 1000), "supplement " + state.name}}}});
    }
  }
}

}  // namespace pricefeed
