#include "operate/inspect/status.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "import/place/markets.hpp"
#include "import/stages/supplements.hpp"
#include "model/request_error.hpp"
#include "store/catalog/made_products.hpp"
#include "store/delivery/sinks.hpp"
#include "store/records/published.hpp"

namespace pricefeed {

/// Takes out of an accepted run's report the prices that an operator has released since.
static void forget_released(Report& report, const std::vector<std::string>& withheld) {
  for (Warning& warning : report.warnings) {
    if (warning.code == Code::price_withheld && warning.count > std::ssize(withheld)) {
      warning.count = std::ssize(withheld);
      std::erase_if(warning.examples, [&](const Example& example) {
        return !std::ranges::binary_search(withheld, example.id);
      });
    }
  }
  std::erase_if(report.warnings, [](const Warning& warning) { return warning.count == 0; });
}

std::optional<Time> ShopStatus::expires_at() const {
  const bool expires = feed.confirmed_at && feed.expire_after != forever && shop != catalog_id;
  return expires ? std::optional(feed.expires_at()) : std::nullopt;
}

std::optional<Reason> ShopStatus::expiry_warning(Time now) const {
  const Seconds notice = std::min<Seconds>(std::chrono::days(5), feed.expire_after / 2);
  const Seconds left = expires_at().value_or(never) - now;
  if (feed.offers == 0 || left > notice) {
    return std::nullopt;
  }
  const bool expired = left <= Seconds(0);
  const Code code = expired ? Code::offers_expired : Code::offers_expiring;
  return make_reason(
      code, fmt::format("No import has been accepted for {}, so {} {}. {}", roughly(now - *feed.confirmed_at),
                        counted(feed.offers, "offer"),
                        expired ? "went offline" : "will go offline in " + roughly(left), info_of(code).fix));
}

std::optional<Reason> ShopStatus::frozen_warning() const {
  if (feed.offers == 0 || feed.paused || !feed.changed_at || !feed.confirmed_at ||
      *feed.confirmed_at - *feed.changed_at < frozen_after) {
    return std::nullopt;
  }
  return make_reason(Code::feed_frozen, fmt::format("Nothing in the feed has changed for {}. {}",
                                                    roughly(*feed.confirmed_at - *feed.changed_at),
                                                    info_of(Code::feed_frozen).fix));
}

std::string_view name_of(ShopStatus::State state) {
  constexpr auto names = std::to_array<std::string_view>({"active", "invalid", "paused", "no_file"});
  return names.at(static_cast<std::size_t>(state));
}

std::optional<Report> held_report(Store& store, const std::string& shop) {
  const auto report = approvable_report(store, shop);
  return report && report->outcome == Outcome::held ? report : std::nullopt;
}

std::optional<Report> approvable_report(Store& store, const std::string& shop) {
  const auto feed = store.feeds().find(shop);
  const auto verdict = feed ? store.feeds().verdict(feed->key) : std::nullopt;
  return verdict && !to_approve(verdict->report).empty() ? std::optional(verdict->report) : std::nullopt;
}

std::set<std::string> known_shops(Store& store, const Settings& settings) {
  std::set<std::string> ids = settings.ids();
  std::ranges::transform(store.feeds().all(), std::inserter(ids, ids.end()), &FeedState::name);
  return ids;
}

bool is_known(Store& store, const Settings& settings, const std::string& shop) {
  const auto stored = store.feeds().find(shop);
  return settings.has_settings(shop) || (stored && !stored->is_free);
}

void require_known(Store& store, const Settings& settings, const std::string& shop) {
  if (!is_known(store, settings, shop)) {
    settings.at(shop);
  }
}

void require_shop(Store& store, const Settings& settings, const std::string& shop) {
  if (shop == catalog_id) {
    throw RequestError("The catalogue has products, not offers. Name a shop.");
  }
  require_known(store, settings, shop);
}

/// The feed's last rollback, unless it has been resumed or removed since.
static std::optional<Override> rollback_in_force(Store& store, FeedKey feed) {
  for (const Override& entry : store.overrides().after(0, feed, "")) {
    if (entry.action == Action::rollback || entry.action == Action::resume ||
        entry.action == Action::remove) {
      return entry.action == Action::rollback ? std::optional(entry) : std::nullopt;
    }
  }
  return std::nullopt;
}

ShopStatus status_of(Store& store, const Settings& settings, const std::string& shop, Time now) {
  using State = ShopStatus::State;
  const Transaction snapshot = store.snapshot();
  ShopStatus status;
  status.shop = shop;
  status.feed = store.feeds().state_of(shop);
  const FeedState& feed = status.feed;
  status.online = Published(store).count(feed);
  status.last = store.runs().find(feed.key, feed.last_run.value_or(0));
  const bool was_refused = status.last && !is_accepted(status.last->outcome);
  if (was_refused) {
    status.held = held_report(store, shop);
  } else if (status.last &&
             std::ranges::count(status.last->warnings, Code::price_withheld, &Warning::code) > 0) {
    std::vector<std::string> absurd;
    store.records().for_each_odd(
        feed.key, [&](const Head& head) { any(head.offline.absurd()) ? absurd.push_back(head.id) : void(); });
    forget_released(*status.last, absurd);
  }
  if (status.last && status.last->outcome != Outcome::held) {  // Other shops' commits open and lift these.
    warn_of_holds(*status.last, store, feed.key);
  }
  if (const auto verdict = was_refused ? store.feeds().verdict(feed.key) : std::nullopt;
      verdict && feed.accepted) {
    status.has_new_settings =
        feed.accepted->fingerprint != 0 && feed.accepted->fingerprint != verdict->fingerprint;
  }
  status.withheld = store.records().withheld_offers(feed.key);
  status.misfits = store.records().misfit_offers(feed.key);
  status.made_products = shop == catalog_id ? MadeProducts(store).count_live() : 0;
  status.doubts = status.last && !was_refused ? status.last->doubts
                                              : approvable_report(store, shop).value_or(Report{}).doubts;
  status.waivers = store.overrides().waivers(feed.key, now);
  status.alerts = Alerts(store).open_for(shop);
  status.rollback = feed.paused && !feed.has_moved_out() ? rollback_in_force(store, feed.key) : std::nullopt;
  if (const ShopPointer own = settings.find(shop)) {
    status.name = own->name;
    status.frozen_after = own->frozen_after;
    status.is_pushed = own->is_pushed;
    std::ranges::copy_if(Supplements(store).of(feed.key), std::back_inserter(status.supplements),
                         [&](const SupplementState& state) {
                           return std::ranges::count(own->supplements, state.name, &Supplement::name) > 0;
                         });
  }
  if (const auto error = settings.invalid.find(shop); error != settings.invalid.end()) {
    status.settings_error = error->second;
  }
  status.state = !settings.has_settings(shop) && !(shop == catalog_id && settings.site.grows_catalog())
                     ? State::no_file
                 : !status.settings_error.empty() ? State::invalid
                 : feed.paused                    ? State::paused
                                                  : State::active;
  return status;
}

std::optional<Reason> sink_trouble(Store& store, const SiteSettings& site, Time now) {
  std::string message;
  for (const auto& [name, sink] : site.sinks) {
    if (const SinkState state = Sinks(store).find(name);
        state.failing_since && now - *state.failing_since >= sink.alert_after) {
      message += fmt::format("The sink {} has failed for {} ({}). ", name,
                             roughly(now - *state.failing_since), state.failure);
    }
  }
  return message.empty() ? std::nullopt
                         : std::optional(make_reason(Code::sink_failing,
                                                     message.append(info_of(Code::sink_failing).fix)));
}

std::vector<Reason> other_site_alerts(Store& store, const std::vector<Reason>& known) {
  std::vector<Reason> others;
  for (const Alert& alert : Alerts(store).open_for("")) {
    if (std::ranges::count(known, alert.code, &Reason::code) == 0 && alert.code != Code::sink_failing) {
      others.push_back({alert.code, alert.message});
    }
  }
  return others;
}

std::vector<ShopStatus> statuses(Store& store, const Settings& settings, Time now) {
  std::vector<ShopStatus> all;
  for (const std::string& shop : known_shops(store, settings)) {
    if (ShopStatus status = status_of(store, settings, shop, now);
        status.state != ShopStatus::State::no_file || status.feed.offers > 0) {
      all.insert(shop == catalog_id ? all.begin() : all.end(), std::move(status));
    }
  }
  return all;
}

std::vector<Reason> troubles_of(const ShopStatus& status, Time now) {
  std::vector<Reason> reasons = status.last ? status.last->reasons : std::vector<Reason>();
  if (status.held && status.held->run != status.feed.last_run) {
    reasons.insert(reasons.end(), status.held->reasons.begin(), status.held->reasons.end());
  }
  reasons.insert(reasons.end(), status.doubts.begin(), status.doubts.end());
  for (const SupplementState& supplement : status.supplements) {
    std::ranges::move(troubles_of(supplement, now), std::back_inserter(reasons));
  }
  if (status.state == ShopStatus::State::invalid) {
    reasons.push_back({Code::settings_invalid, status.settings_error});
  }
  for (const auto& warning : {status.expiry_warning(now), status.frozen_warning()}) {
    if (warning) {
      reasons.push_back(*warning);
    }
  }
  return reasons;
}

std::optional<std::int64_t> offers_at_stake(Store& store, const ShopStatus& status, Time now) {
  const bool is_left_alone = status.feed.paused && !status.expiry_warning(now);
  if (status.rollback || (!is_left_alone && !troubles_of(status, now).empty())) {
    return std::max(status.feed.offers, status.held ? status.held->counts.offers : 0);
  }
  std::int64_t withheld = 0;
  if (status.withheld.count > 0) {  // To block such an offer is to have looked at it.
    store.records().for_each_odd(status.feed.key, [&](const Head& head) {
      withheld += any(head.offline.withheld()) && !head.offline.is_blocked() ? 1 : 0;
    });
  }
  return withheld > 0 ? std::optional(withheld) : std::nullopt;
}

std::string remarks_on(const ShopStatus& status, Time now) {
  std::vector<std::string> remarks;
  const std::string offers = status.online > 0 ? ", offers stay online" : "";
  if (status.state == ShopStatus::State::no_file) {
    remarks.push_back(status.shop == catalog_id ? "not in the settings, products stay"
                                                : "no settings file" + offers);
  }
  if (status.feed.paused) {
    remarks.push_back((status.feed.has_moved_out() ? "moved out"
                       : status.rollback           ? "rolled back and paused"
                                                   : "paused") +
                      offers);
  }
  if (status.feed.snoozed_until > now) {
    remarks.push_back("alerts snoozed for " + roughly(*status.feed.snoozed_until - now));
  }
  for (const Override& waiver : status.waivers) {
    remarks.push_back(fmt::format("{} waived for {}", waiver.detail, roughly(*waiver.until - now)));
  }
  if (!status.alerts.empty() && troubles_of(status, now).empty()) {
    remarks.push_back(fmt::format("working again after {}, whose alert is still open",
                                  name_of(status.alerts.front().code)));
  }
  if (status.withheld.count > 0) {
    remarks.push_back(counted(status.withheld.count, "price") + " withheld");
  }
  if (status.misfits.count > 0) {
    remarks.push_back(counted(status.misfits.count, "doubtful GTIN"));
  }
  if (status.made_products > 0) {
    remarks.push_back(counted(status.made_products, "made product"));
  }
  return joined(remarks, "; ", std::identity());
}

}  // namespace pricefeed
