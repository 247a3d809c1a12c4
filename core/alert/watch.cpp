#include "alert/watch.hpp"

#include <algorithm>
#include <set>

#include "os/log.hpp"

namespace pricefeed {
namespace {

using namespace std::chrono_literals;

/// So many shops at once share a mail.
constexpr std::size_t many_shops = 3;

bool is_snoozed(const Case& file, Time now) {
  return file.snoozed_until > now;
}

Case with_troubles(Case file, std::vector<Reason> troubles) {
  file.troubles = std::move(troubles);
  return file;
}

/// Calls `visit` with all the cases if they are many, else with each.
template <class Visit>
void for_each_mail(const std::vector<Case>& cases, const Visit& visit) {
  const std::size_t size = cases.size() >= many_shops ? cases.size() : 1;
  for (std::size_t at = 0; at < cases.size(); at += size) {
    visit(std::span(cases).subspan(at, size));
  }
}

}  // namespace

/// The parcels that one call of `tell` makes.
class Watch::Mailing {
 public:
  Mailing(const AlertOptions& alert_options, const Letters& wording, Time time)
      : options(alert_options), letters(wording), now(time) {}

  /// Returns the mail's id, or nothing when there is no one to mail.
  std::string mail(const Letter& letter, const std::vector<std::string>& to,
                   const std::set<std::string>& threads = {}) {
    if (to.empty() || !options.sends_mail()) {
      return "";
    }
    Mail composed = compose_mail(letter, to, {threads.begin(), threads.end()}, options, now);
    parcels.push_back({0, Channel::mail, composed.id, to == options.to ? std::vector<std::string>() : to,
                       std::move(composed.text), now});
    return composed.id;
  }

  void hook(std::string_view event, const Case& file, const Reason& reason) {
    if (!options.hook.empty()) {
      parcels.push_back({0, Channel::hook, file.shop, {}, hook_json(event, file, &reason, now), now});
    }
  }

  const AlertOptions& options;
  const Letters& letters;
  Time now;
  std::vector<Parcel> parcels;
};

Watch::Watch(Store& store, Post post)
    : store_(store),
      post_(std::move(post)),
      open_(store.alerts().open()),
      last_digest_(store.alerts().last_digest()) {}

bool Watch::is_open(const std::string& shop, Code code) const {
  return std::ranges::any_of(
      open_, [&](const Alert& alert) { return alert.shop == shop && is_same_cause(alert.code, code); });
}

void Watch::review(const Case& file) {
  cases_[file.shop] = file;
  Case untold = with_troubles(file, {});
  std::ranges::copy_if(file.troubles, std::back_inserter(untold.troubles),
                       [&](const Reason& trouble) { return !is_open(file.shop, trouble.code); });
  if (const auto earlier = untold_.find(file.shop); earlier != untold_.end()) {
    untold.held_run = file.held_run ? file.held_run : earlier->second.held_run;
    std::ranges::copy_if(
        earlier->second.troubles, std::back_inserter(untold.troubles),
        [&](const Reason& trouble) { return !file.has(trouble.code) && !file.is_over(trouble.code); });
    untold_.erase(earlier);
  }
  if (!untold.troubles.empty()) {
    untold_.emplace(file.shop, std::move(untold));
  }
}

void Watch::forget_all_but(const std::vector<Case>& cases) {
  std::set<std::string> gone;
  std::ranges::transform(open_, std::inserter(gone, gone.end()), &Alert::shop);
  std::ranges::transform(untold_, std::inserter(gone, gone.end()),
                         [](const auto& entry) { return entry.first; });
  for (const Case& file : cases) {
    gone.erase(file.shop);
  }
  for (const std::string& shop : gone) {
    review({.shop = shop, .retired = true});
  }
}

std::vector<const Case*> Watch::newly_failing() const {
  std::vector<const Case*> failing;
  for (const auto& [shop, file] : cases_) {
    if (file.download_failed && !is_open(shop, Code::download_failed)) {
      failing.push_back(&file);
    }
  }
  return failing;
}

// In an outage the shops come to their third failure minutes apart, so the first wait for the rest.
void Watch::follow_outage(Time now) {
  const auto failing = newly_failing();
  const auto alerting =
      std::ranges::count_if(failing, [](const Case* file) { return file->has(Code::download_failed); });
  if (failing.size() < many_shops || alerting == 0 || alerting == std::ssize(failing)) {
    downloads_wait_until_.reset();
  } else if (!downloads_wait_until_) {
    downloads_wait_until_ = now + 15min;
  }
}

std::vector<Case> Watch::to_open(Time now) const {
  std::vector<Case> cases;
  for (auto [shop, file] : untold_) {
    std::erase_if(file.troubles, [&](const Reason& trouble) {
      return downloads_wait_until_ > now && is_failed_download(trouble.code);
    });
    if (!is_snoozed(file, now) && !file.troubles.empty()) {
      cases.push_back(std::move(file));
    }
  }
  return cases;
}

std::vector<Case> Watch::to_close(Time now) const {
  std::vector<Case> cases;
  for (const Alert& alert : open_) {
    const auto known = cases_.find(alert.shop);
    if (known != cases_.end() && known->second.is_over(alert.code) && !is_snoozed(known->second, now)) {
      const auto file = std::ranges::find(cases, alert.shop, &Case::shop);
      (file != cases.end() ? *file : cases.emplace_back(with_troubles(known->second, {})))
          .troubles.push_back({alert.code, alert.message});
    }
  }
  return cases;
}

std::set<std::string> Watch::shops_with_news(Time now) const {
  std::set<std::string> shops;
  if (!is_throttled(now)) {
    std::ranges::transform(to_open(now), std::inserter(shops, shops.end()), &Case::shop);
    std::ranges::transform(to_close(now), std::inserter(shops, shops.end()), &Case::shop);
  }
  return shops;
}

std::vector<Case> Watch::for_digest(Time due, Time now) const {
  std::vector<Case> cases;
  for (const auto& [shop, file] : cases_) {
    std::vector<Reason> troubles = file.troubles;
    bool is_old = false;
    for (const Alert& alert : open_) {
      is_old = is_old || (alert.shop == shop && alert.opened_at < due);
      const bool is_outdone = alert.code == Code::offers_expiring && file.has(Code::offers_expired);
      if (alert.shop == shop && !file.has(alert.code) && !file.is_over(alert.code) && !is_outdone) {
        troubles.push_back(
            {alert.code, "Not at the moment, but too recently to call it over: " + alert.message});
      }
    }
    if (is_old && !troubles.empty() && !is_snoozed(file, now)) {
      cases.push_back(with_troubles(file, std::move(troubles)));
    }
  }
  return cases;
}

bool Watch::is_throttled(Time now) const {
  constexpr std::size_t most_in_half_an_hour = 8;
  return recent_mailings_.size() >= most_in_half_an_hour && now - recent_mailings_.back() < 10min;
}

// A cause that hits many shops does so over a round, and it should still make one mail, or a few.
bool Watch::has_gathered(std::size_t news, Time now, bool busy) {
  first_news_ = news_ == 0 ? now : std::min(first_news_, now);
  latest_news_ = news > news_ ? now : std::min(latest_news_, now);
  news_ = news;
  std::erase_if(recent_mailings_, [&](Time time) { return time > now || now - time >= 30min; });
  return news > 0 && !is_throttled(now) &&
         (now - latest_news_ >= (busy ? 5s : 2s) || now - first_news_ >= 30s);
}

void Watch::tell(const AlertOptions& options, const Letters& letters, const cctz::time_zone& zone, Time now,
                 bool busy) {
  Mailing mailing(options, letters, now);
  follow_outage(now);
  const std::vector<Case> opening = to_open(now);
  const std::vector<Case> closing = to_close(now);
  if (has_gathered(opening.size() + closing.size(), now, busy)) {
    open(opening, mailing);
    close(closing, mailing);
    news_ = 0;
    downloads_wait_until_ = downloads_wait_until_ > now ? downloads_wait_until_ : std::nullopt;
    recent_mailings_.push_back(now);
    unsaved_ = true;
  }
  if (const Time due = options.digest.latest(now, zone); last_digest_ < due) {
    if (const std::vector<Case> cases = for_digest(due, now); !cases.empty()) {
      mailing.mail(letters.digest(cases), options.to);
    }
    last_digest_ = due;
    unsaved_ = true;
  }
  if (unsaved_) {
    save_and_post(std::move(mailing.parcels));
  }
}

void Watch::open(const std::vector<Case>& cases, Mailing& mailing) {
  const bool is_outage = newly_failing().size() >= many_shops;
  for_each_mail(cases, [&](std::span<const Case> group) {
    const std::string thread = mailing.mail(mailing.letters.opened(group), mailing.options.to);
    for (const Case& file : group) {
      const auto is_for_shop = [](const Reason& trouble) {
        return info_of(trouble.code).mender == Mender::shop;
      };
      Case for_shop = with_troubles(file, {});
      std::ranges::copy_if(file.troubles, std::back_inserter(for_shop.troubles), is_for_shop);
      // When many downloads fail at once, the fault is more likely ours than theirs.
      std::erase_if(for_shop.troubles,
                    [&](const Reason& trouble) { return is_outage && is_failed_download(trouble.code); });
      const std::string shop_thread =
          for_shop.troubles.empty() ? ""
                                    : mailing.mail(mailing.letters.opened_for_shop(for_shop), file.contacts);
      for (const Reason& trouble : file.troubles) {
        log::warn(file.shop, "alert opened: " + trouble.message());
        mailing.hook("opened", file, trouble);
        open_.push_back({file.shop, trouble.code, trouble.message(), mailing.now, thread,
                         for_shop.has(trouble.code) ? shop_thread : ""});
      }
      untold_.erase(file.shop);
      review(cases_.at(file.shop));
    }
  });
}

void Watch::close(const std::vector<Case>& cases, Mailing& mailing) {
  std::vector<Case> recovered;
  std::map<std::string, std::set<std::string>> threads;
  for (const Case& file : cases) {
    std::set<std::string> shop_threads;
    for (const Reason& trouble : file.troubles) {
      const auto alert = std::ranges::find_if(
          open_, [&](const Alert& one) { return one.shop == file.shop && one.code == trouble.code; });
      threads[file.shop].insert(alert->thread);
      shop_threads.insert(alert->shop_thread);
      open_.erase(alert);
      mailing.hook("resolved", file, trouble);
    }
    log::info(file.shop, "alert closed: " + codes_of(file.troubles));
    // The operator who pauses or removes a shop needs no mail about it.
    if (!file.retired) {
      recovered.push_back(file);
    }
    if (shop_threads.erase(""); !shop_threads.empty()) {
      mailing.mail(Letters::recovered_for_shop(file), file.contacts, shop_threads);
    }
  }
  for_each_mail(recovered, [&](std::span<const Case> group) {
    std::set<std::string> answered;
    for (const Case& file : group) {
      answered.merge(threads[file.shop]);
    }
    answered.erase("");
    mailing.mail(mailing.letters.recovered(group), mailing.options.to, answered);
  });
}

// The alert about a full disk cannot wait for room in the outbox. It goes out from memory, and the alerts are
// saved when they can be.
void Watch::save_and_post(std::vector<Parcel> parcels) {
  std::exception_ptr failure;
  try {
    Transaction transaction = store_.write(Store::Durability::full);
    store_.alerts().save(open_, last_digest_);
    for (Parcel& parcel : parcels) {
      parcel.id = store_.alerts().add_parcel(parcel);
    }
    transaction.commit();
    unsaved_ = false;
  } catch (const std::runtime_error&) {
    failure = std::current_exception();
  }
  for (Parcel& parcel : parcels) {
    parcel.id = failure ? 0 : parcel.id;
    post_(std::move(parcel));
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

}  // namespace pricefeed
