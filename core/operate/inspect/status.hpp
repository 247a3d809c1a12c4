#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "settings/settings.hpp"
#include "store/delivery/alerts.hpp"
#include "store/feeds/supplements.hpp"
#include "store/store.hpp"

namespace pricefeed {

struct ShopStatus {
  enum class State : std::uint8_t { active, invalid, paused, no_file };

  std::string shop;
  std::string name;
  State state = State::active;
  bool is_pushed = false;
  std::string settings_error;
  FeedState feed;
  std::int64_t online = 0;
  WithheldOffers withheld;  ///< By their own last price, or by the other shops' prices.
  WithheldOffers misfits;   ///< They are online, but kept off the page of their GTIN.
  std::int64_t made_products = 0;
  bool has_new_settings = false;  ///< The settings changed between its accepted and its newest file.
  std::optional<Report> last;
  std::optional<Report> held;        ///< Still waits for approval, even if a later download has failed.
  std::vector<Reason> doubts;        ///< The doubts that the shop is online with.
  std::optional<Override> rollback;  ///< The one that it is still paused by.

  std::vector<Override> waivers;
  std::vector<SupplementState> supplements;  ///< Those that its settings have.
  Seconds frozen_after = forever;
  std::vector<Alert> alerts;  ///< Those that are open.

  /// That of its last run. Without one it is `new`, or `grown` for a catalogue of made products.
  std::string_view outcome_name() const {
    return last ? name_of(last->outcome) : made_products > 0 ? "grown" : "new";
  }

  std::optional<Time> expires_at() const;

  /// Warns when the shop's offers have expired, or will within days.
  std::optional<Reason> expiry_warning(Time now) const;

  /// Warns when its feed arrives, but nothing in it changes.
  std::optional<Reason> frozen_warning() const;
};

std::string_view name_of(ShopStatus::State state);

/// The report of the file that waits for approval, if there is one.
std::optional<Report> held_report(Store& store, const std::string& shop);

/// The held import, or else the accepted one that has doubts.
std::optional<Report> approvable_report(Store& store, const std::string& shop);

/// Every shop that has a file or stored state, and the catalogue if it has.
std::set<std::string> known_shops(Store& store, const Settings& settings);

bool is_known(Store& store, const Settings& settings, const std::string& shop);

/// Throws a SettingsError, which says what may have been meant, for a shop that is not among those.
void require_known(Store& store, const Settings& settings, const std::string& shop);

/// Like `require_known`, and throws a RequestError for the catalogue.
void require_shop(Store& store, const Settings& settings, const std::string& shop);

ShopStatus status_of(Store& store, const Settings& settings, const std::string& shop, Time now);

/// Names the sinks that have failed for longer than their `alert_after`.
std::optional<Reason> sink_trouble(Store& store, const SiteSettings& site, Time now);

/// The installation's open alerts, other than those with the codes of `known`.
std::vector<Reason> other_site_alerts(Store& store, const std::vector<Reason>& known);

/// The catalogue first. A shop that has been removed, and whose file is gone, is left out.
std::vector<ShopStatus> statuses(Store& store, const Settings& settings, Time now);

/// What is wrong with it now.
std::vector<Reason> troubles_of(const ShopStatus& status, Time now);

/// How many offers are offline or out of date until someone looks at the shop. Nothing if it needs no look.
std::optional<std::int64_t> offers_at_stake(Store& store, const ShopStatus& status, Time now);

/// What its outcome does not tell.
std::string remarks_on(const ShopStatus& status, Time now);

}  // namespace pricefeed
