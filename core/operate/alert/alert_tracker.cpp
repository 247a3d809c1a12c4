#include "operate/alert/alert_tracker.hpp"

#include <algorithm>

#include "base/os/log.hpp"
#include "operate/inspect/match_words.hpp"
#include "store/delivery/incidents.hpp"

namespace pricefeed {
namespace {

using namespace std::chrono_literals;

/// When at least this many shops have news at once, they share one mail.
constexpr std::size_t many_shops = 3;

bool is_snoozed(const ShopHealth& health, Time now) {
  return health.snoozed_until > now;
}

ShopHealth with_troubles(ShopHealth health, std::vector<Reason> troubles) {
  health.troubles = std::move(troubles);
  return health;
}

/// Calls `visit` with all the shops at once if they are many, else with each.
template <class Visit>
void for_each_mail(const std::vector<ShopHealth>& shops, const Visit& visit) {
  const std::size_t size = shops.size() >= many_shops ? shops.size() : 1;
  for (std::size_t at = 0; at < shops.size(); at += size) {
    visit(std::span(shops).subspan(at, size));
  }
}

}  // namespace

/// The entries that one call of `tell` makes.
struct AlertTracker::Mailing {
  const AlertOptions& options;
  const AlertWording& wording;
  Time now;
  std::vector<OutboxEntry> entries{};

  /// Returns the mail's id, or nothing when there is no one to mail.
  std::string mail(const Letter& letter, const std::vector<std::string>& to,
                   const std::set<std::string>& threads = {}) {
    if (to.empty() || !options.sends_mail()) {
      return "";
    }
    Mail composed = compose_mail(letter, to, {threads.begin(), threads.end()}, options, now);
    entries.push_back({0, Channel::mail, composed.id, to == options.to ? std::vector<std::string>() : to,
                       std::move(composed.text), now});
    return composed.id;
  }

  void hook(std::string_view event, const ShopHealth& health, const Reason& reason) {
    if (!options.hook.empty()) {
      entries.push_back({0, Channel::hook, health.shop, {}, hook_json(event, health, &reason, now), now});
    }
  }
};

AlertTracker::AlertTracker(Store& store, Post post)
    : store_(store),
      post_(std::move(post)),
      open_(Alerts(store).open()),
      last_digest_(Alerts(store).last_digest()) {}

bool AlertTracker::is_open(const std::string& shop, Code code) const {
  return std::ranges::any_of(
      open_, [&](const Alert& alert) { return alert.shop == shop && is_same_cause(alert.code, code); });
}

void AlertTracker::review(const ShopHealth& health) {
  health_[health.shop] = health;
  ShopHealth untold = with_troubles(health, {});
  std::ranges::copy_if(health.troubles, std::back_inserter(untold.troubles),
                       [&](const Reason& trouble) { return !is_open(health.shop, trouble.code); });
  if (const auto earlier = untold_.find(health.shop); earlier != untold_.end()) {
    untold.held_run = health.held_run ? health.held_run : earlier->second.held_run;
    std::ranges::copy_if(
        earlier->second.troubles, std::back_inserter(untold.troubles),
        [&](const Reason& trouble) { return !health.has(trouble.code) && !health.is_over(trouble.code); });
    untold_.erase(earlier);
  }
  if (!untold.troubles.empty()) {
    untold_.emplace(health.shop, std::move(untold));
  }
}

void AlertTracker::forget_all_but(const std::vector<ShopHealth>& shops) {
  std::set<std::string> gone;
  std::ranges::transform(open_, std::inserter(gone, gone.end()), &Alert::shop);
  std::ranges::transform(untold_, std::inserter(gone, gone.end()),
                         [](const auto& entry) { return entry.first; });
  for (const ShopHealth& health : shops) {
    gone.erase(health.shop);
  }
  for (const std::string& shop : gone) {
    review({.shop = shop, .retired = true});
  }
}

std::vector<const ShopHealth*> AlertTracker::newly_failing() const {
  std::vector<const ShopHealth*> failing;
  for (const auto& [shop, health] : health_) {
    if (health.download_failed && !is_open(shop, Code::download_failed)) {
      failing.push_back(&health);
    }
  }
  return failing;
}

// In an outage the shops come to their third failure minutes apart, so the first wait for the rest.
void AlertTracker::follow_outage(Time now) {
  const auto failing = newly_failing();
  const auto alerting = std::ranges::count_if(
      failing, [](const ShopHealth* health) { return health->has(Code::download_failed); });
  if (failing.size() < many_shops || alerting == 0 || alerting == std::ssize(failing)) {
    downloads_wait_until_.reset();
  } else if (!downloads_wait_until_) {
    downloads_wait_until_ = now + 15min;
  }
}

std::vector<ShopHealth> AlertTracker::to_open(Time now) const {
  std::vector<ShopHealth> shops;
  for (auto [shop, health] : untold_) {
    std::erase_if(health.troubles, [&](const Reason& trouble) {
      return downloads_wait_until_ > now && is_failed_download(trouble.code);
    });
    if (!is_snoozed(health, now) && !health.troubles.empty()) {
      shops.push_back(std::move(health));
    }
  }
  return shops;
}

std::vector<ShopHealth> AlertTracker::to_close(Time now) const {
  std::vector<ShopHealth> shops;
  for (const Alert& alert : open_) {
    const auto known = health_.find(alert.shop);
    if (known != health_.end() && known->second.is_over(alert.code) && !is_snoozed(known->second, now)) {
      const auto health = std::ranges::find(shops, alert.shop, &ShopHealth::shop);
      (health != shops.end() ? *health : shops.emplace_back(with_troubles(known->second, {})))
          .troubles.push_back({alert.code, alert.message});
    }
  }
  return shops;
}

std::set<std::string> AlertTracker::shops_with_news(Time now) const {
  std::set<std::string> ids;
  if (!is_throttled(now)) {
    std::ranges::transform(to_open(now), std::inserter(ids, ids.end()), &ShopHealth::shop);
    std::ranges::transform(to_close(now), std::inserter(ids, ids.end()), &ShopHealth::shop);
  }
  return ids;
}

std::vector<ShopHealth> AlertTracker::for_digest(Time due, Time now) const {
  std::vector<ShopHealth> shops;
  for (const auto& [shop, health] : health_) {
    std::vector<Reason> troubles = health.troubles;
    bool is_old = false;
    for (const Alert& alert : open_) {
      is_old = is_old || (alert.shop == shop && alert.opened_at < due);
      const bool is_outdone = alert.code == Code::offers_expiring && health.has(Code::offers_expired);
      if (alert.shop == shop && !health.has(alert.code) && !health.is_over(alert.code) && !is_outdone) {
        troubles.push_back(
            {alert.code,
             "It works again, but not yet for three rounds in a row. The trouble was: " + alert.message});
      }
    }
    if (is_old && !troubles.empty() && !is_snoozed(health, now)) {
      shops.push_back(with_troubles(health, std::move(troubles)));
    }
  }
  return shops;
}

WithheldList AlertTracker::withheld_of(const ShopHealth& health, std::size_t examples, Time now) const {
  return {health.shop, health.withheld.count,
          withheld_offers(store_, store_.feeds().state_of(health.shop), now, examples)};
}

std::vector<WithheldList> AlertTracker::withheld_for_digest(Time now) const {
  constexpr std::size_t most_with_examples = 20;
  std::vector<WithheldList> lists;
  for (const auto& [shop, health] : health_) {
    if (health.withheld.count > 0 && !health.retired && !is_snoozed(health, now)) {
      lists.push_back(withheld_of(health, lists.size() < most_with_examples ? 3 : 0, now));
    }
  }
  return lists;
}

/// A shop is mailed when more of its offers are withheld or have a doubtful GTIN, but only once a day.
void AlertTracker::tell_shops_of_withheld(Mailing& mailing) {
  for (auto& [shop, health] : health_) {
    const auto told = health.told_of_withheld_at;
    const Time newest = std::max(health.withheld.newest, health.misfits.newest);
    // The short wait lets the rest of that second's news come in.
    if (health.withheld.count + health.misfits.count > 0 && !health.contacts.empty() &&
        mailing.options.sends_mail() && !is_snoozed(health, mailing.now) && newest > told &&
        mailing.now >= newest + 2s && (!told || mailing.now - *told >= 24h) &&
        !told_of_withheld_.contains(shop)) {
      const std::vector<Misfit> misfits = misfits_of(store_, store_.feeds().state_of(shop).key, 50);
      if (const WithheldList list = withheld_of(health, 50, mailing.now);
          !list.examples.empty() || !misfits.empty()) {
        mailing.mail(mailing.wording.withheld_for_shop(health, list, misfits), health.contacts);
        health.told_of_withheld_at = told_of_withheld_[shop] = mailing.now;
        unsaved_ = true;
      }
    }
  }
}

bool AlertTracker::is_throttled(Time now) const {
  constexpr std::size_t most_in_half_an_hour = 8;
  return recent_mailings_.size() >= most_in_half_an_hour && now - recent_mailings_.back() < 10min;
}

// A cause that hits many shops does so over a round, and it should still make one mail, or a few.
bool AlertTracker::has_gathered(std::size_t news, Time now, bool busy) {
  first_news_ = news_ == 0 ? now : std::min(first_news_, now);
  latest_news_ = news > news_ ? now : std::min(latest_news_, now);
  news_ = news;
  std::erase_if(recent_mailings_, [&](Time time) { return time > now || now - time >= 30min; });
  return news > 0 && !is_throttled(now) &&
         (now - latest_news_ >= (busy ? 5s : 2s) || now - first_news_ >= 30s);
}

void AlertTracker::tell(const AlertOptions& options, const AlertWording& wording, const cctz::time_zone& zone,
                        Time now, bool busy) {
  Mailing mailing{options, wording, now};
  follow_outage(now);
  const std::vector<ShopHealth> opening = to_open(now);
  const std::vector<ShopHealth> closing = to_close(now);
  if (has_gathered(opening.size() + closing.size(), now, busy)) {
    open(opening, mailing);
    close(closing, mailing);
    news_ = 0;
    downloads_wait_until_ = downloads_wait_until_ > now ? downloads_wait_until_ : std::nullopt;
    recent_mailings_.push_back(now);
    unsaved_ = true;
  }
  if (const Time due = options.digest.latest(now, zone); last_digest_ < due) {
    const std::vector<ShopHealth> shops = for_digest(due, now);
    if (const std::vector<WithheldList> withheld = withheld_for_digest(now);
        !shops.empty() || !withheld.empty()) {
      mailing.mail(wording.digest(shops, withheld), options.to);
    }
    last_digest_ = due;
    unsaved_ = true;
  }
  tell_shops_of_withheld(mailing);
  if (unsaved_) {
    save_and_post(std::move(mailing.entries));
  }
}

void AlertTracker::open(const std::vector<ShopHealth>& shops, Mailing& mailing) {
  const bool is_outage = newly_failing().size() >= many_shops;
  for_each_mail(shops, [&](std::span<const ShopHealth> group) {
    const std::string thread = mailing.mail(mailing.wording.opened(group), mailing.options.to);
    for (const ShopHealth& health : group) {
      const auto is_for_shop = [&](const Reason& trouble) {
        const CodeInfo& info = info_of(trouble.code);
        const bool is_about_file = info.outcome == Outcome::held || info.outcome == Outcome::rejected;
        // When many downloads fail at once, the fault is more likely ours than theirs.
        return info.mender == WhoMends::shop && !(is_about_file && health.has_new_settings) &&
               !(is_outage && is_failed_download(trouble.code));
      };
      ShopHealth for_shop = with_troubles(health, {});
      std::ranges::copy_if(health.troubles, std::back_inserter(for_shop.troubles), is_for_shop);
      const std::string shop_thread =
          for_shop.troubles.empty()
              ? ""
              : mailing.mail(mailing.wording.opened_for_shop(for_shop), health.contacts);
      for (const Reason& trouble : health.troubles) {
        log::warn(health.shop, "alert opened: " + trouble.message());
        mailing.hook("opened", health, trouble);
        open_.push_back({health.shop, trouble.code, trouble.message(), mailing.now, thread,
                         for_shop.has(trouble.code) ? shop_thread : ""});
      }
      untold_.erase(health.shop);
      review(health_.at(health.shop));
    }
  });
}

void AlertTracker::close(const std::vector<ShopHealth>& shops, Mailing& mailing) {
  std::vector<ShopHealth> recovered;
  std::map<std::string, std::set<std::string>> threads;
  for (const ShopHealth& health : shops) {
    std::set<std::string> shop_threads;
    for (const Reason& trouble : health.troubles) {
      const auto alert = std::ranges::find_if(
          open_, [&](const Alert& one) { return one.shop == health.shop && one.code == trouble.code; });
      threads[health.shop].insert(alert->thread);
      shop_threads.insert(alert->shop_thread);
      open_.erase(alert);
      mailing.hook("resolved", health, trouble);
    }
    log::info(health.shop, "alert closed: " + codes_of(health.troubles));
    // The operator who pauses or removes a shop needs no mail about it.
    if (!health.retired) {
      recovered.push_back(health);
    }
    if (shop_threads.erase(""); !shop_threads.empty()) {
      mailing.mail(mailing.wording.recovered_for_shop(health), health.contacts, shop_threads);
    }
  }
  for_each_mail(recovered, [&](std::span<const ShopHealth> group) {
    std::set<std::string> answered;
    for (const ShopHealth& health : group) {
      answered.merge(threads[health.shop]);
    }
    answered.erase("");
    mailing.mail(mailing.wording.recovered(group), mailing.options.to, answered);
  });
}

// The alert about a full disk cannot wait for room in the outbox. It goes out from memory, and the alerts are
// saved when they can be.
void AlertTracker::save_and_post(std::vector<OutboxEntry> entries) {
  std::exception_ptr failure;
  try {
    Transaction transaction = store_.write(Store::Durability::full);
    Alerts(store_).save(open_, last_digest_);
    Incidents(store_).follow_alerts(system_now());
    for (OutboxEntry& entry : entries) {
      entry.id = Alerts(store_).add_to_outbox(entry);
    }
    for (const auto& [shop, time] : told_of_withheld_) {
      store_.feeds().note_told_of_withheld(store_.feeds().state_of(shop).key, time);
    }
    transaction.commit();
    told_of_withheld_.clear();
    unsaved_ = false;
  } catch (const std::runtime_error&) {
    failure = std::current_exception();
  }
  for (OutboxEntry& entry : entries) {
    entry.id = failure ? 0 : entry.id;
    post_(std::move(entry));
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace pricefeed
