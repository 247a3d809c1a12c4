#include "alert/courier.hpp"

#include <set>

#include <fmt/core.h>

#include "alert/mail.hpp"
#include "os/process.hpp"
#include "os/worker.hpp"

namespace pricefeed {

using namespace std::chrono_literals;

void deliver(const Parcel& parcel, const AlertOptions& options, const std::stop_token& stop) {
  if (parcel.channel == Channel::mail) {
    send_mail(parcel.content, parcel.recipients, options, stop);
  } else if (!options.hook.empty()) {
    run_program(options.hook, parcel.content, options.hook_timeout, stop);
  }
}

void Courier::Patience::failed() {
  next_try = std::chrono::steady_clock::now() + pause;
  pause = std::min<Seconds>(2 * pause, 5min);
}

Courier::Courier(const std::filesystem::path& state_dir, Channel channel,
                 std::function<AlertOptions()> options)
    : store_(state_dir, Store::Access::write), options_(std::move(options)) {
  for (Parcel& parcel : store_.alerts().outbox(channel)) {
    post(std::move(parcel));
  }
  thread_ = repeat_in_background("sending alerts", 200ms, [this](const std::stop_token& stop) {
    deliver_waiting(stop);
    strike_off_delivered();
  });
}

void Courier::post(Parcel parcel) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back({std::move(parcel)});
}

std::size_t Courier::waiting() const {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

void Courier::deliver_waiting(const std::stop_token& stop) {
  // A recovery must not overtake the alert that it answers.
  std::set<std::string> stuck;
  std::unique_lock lock(mutex_);
  for (auto next = waiting_.begin();
       next != waiting_.end() && channel_patience_.next_try <= std::chrono::steady_clock::now();) {
    lock.unlock();
    const Parcel& parcel = next->parcel;
    const std::string line = parcel.recipients.empty() ? parcel.shop : parcel.recipients.front();
    const bool done = !stuck.contains(line) && next->patience.next_try <= std::chrono::steady_clock::now() &&
                      attempt(*next, stop);
    if (done) {
      delivered_.push_back(parcel.id);
      strike_off_delivered();
    } else {
      stuck.insert(line);
    }
    lock.lock();
    next = done ? waiting_.erase(next) : std::next(next);
  }
}

bool Courier::attempt(Waiting& waiting, const std::stop_token& stop) {
  constexpr Seconds longest_refusal = 72h;
  const Parcel& parcel = waiting.parcel;
  try {
    deliver(parcel, options_(), stop);
    channel_patience_ = {};
    return true;
  } catch (const std::runtime_error& error) {
    const bool is_its_own_fault =
        parcel.channel == Channel::hook || dynamic_cast<const MailRefused*>(&error) != nullptr;
    const bool hopeless = is_its_own_fault && system_now() - parcel.created_at > longest_refusal;
    log::warn(parcel.shop,
              fmt::format("an alert {}: {}", hopeless ? "is given up" : "waits in the outbox", error.what()));
    (is_its_own_fault ? waiting.patience : channel_patience_).failed();
    return hopeless;
  }
}

// With a full disk this fails, and is tried again; the parcel is not sent a second time for that.
void Courier::strike_off_delivered() {
  if (delivered_.empty()) {
    return;
  }
  try {
    Transaction transaction = store_.write(Store::Durability::lazy);
    for (const std::int64_t id : delivered_) {
      store_.alerts().remove_parcel(id);
    }
    transaction.commit();
    delivered_.clear();
  } catch (const std::runtime_error&) {
    return;
  }
}

}  // namespace pricefeed
