#include "operate/alert/outbox_sender.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/os/process.hpp"
#include "base/os/worker.hpp"

namespace pricefeed {

using namespace std::chrono_literals;

void OutboxSender::Patience::failed() {
  next_try = std::chrono::steady_clock::now() + pause;
  pause = std::min<Seconds>(2 * pause, 5min);
}

OutboxSender::OutboxSender(const std::filesystem::path& state_dir, Channel channel,
                           std::function<AlertOptions()> options)
    : store_(state_dir, Store::Access::write), options_(std::move(options)) {
  for (OutboxEntry& entry : Alerts(store_).outbox(channel)) {
    post(std::move(entry));
  }
  thread_ = repeat_in_background("sending alerts", 200ms, [this](const std::stop_token& stop) {
    deliver_waiting(stop);
    strike_off_delivered();
  });
}

void OutboxSender::post(OutboxEntry entry) {
  const std::lock_guard lock(mutex_);
  waiting_.push_back({std::move(entry)});
}

std::size_t OutboxSender::waiting() const {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

void OutboxSender::deliver_waiting(const std::stop_token& stop) {
  std::vector<const Waiting*> stuck;
  const auto is_due = [](const Patience& patience) {
    return patience.next_try <= std::chrono::steady_clock::now();
  };
  std::unique_lock lock(mutex_);
  for (auto next = waiting_.begin(); next != waiting_.end() && is_due(channel_patience_);) {
    lock.unlock();
    const bool done = is_due(next->patience) && attempt(*next, stuck, stop);
    if (done) {
      delivered_.push_back(next->entry.id);
      strike_off_delivered();
    } else {
      stuck.push_back(&*next);
    }
    lock.lock();
    next = done ? waiting_.erase(next) : std::next(next);
  }
}

// A recovery must not overtake the alert that it answers, and nothing else need wait for one that is refused.
bool OutboxSender::Waiting::holds_up(const OutboxEntry& later, const std::string& recipient) const {
  return later.channel == Channel::hook
             ? later.label == entry.label
             : !served.contains(recipient) && later.content.find(entry.label) != std::string::npos;
}

bool OutboxSender::attempt(Waiting& waiting, const std::vector<const Waiting*>& stuck,
                           const std::stop_token& stop) {
  constexpr Seconds longest_refusal = 72h;
  const OutboxEntry& entry = waiting.entry;
  const AlertOptions options = options_();
  // The operator's addresses are those of now, so that mending a wrong one brings what has waited for it.
  std::vector<std::string> recipients = entry.channel == Channel::hook ? std::vector<std::string>(1)
                                        : entry.recipients.empty()     ? options.to
                                                                       : entry.recipients;
  std::erase_if(recipients, [&](const std::string& one) { return waiting.served.contains(one); });
  const bool some_wait = std::erase_if(recipients, [&](const std::string& one) {
                           return std::ranges::any_of(
                               stuck, [&](const Waiting* earlier) { return earlier->holds_up(entry, one); });
                         }) > 0;
  try {
    if (!recipients.empty()) {
      serve(waiting, recipients, options, stop);
      channel_patience_ = {};
    }
    return !some_wait;
  } catch (const std::runtime_error& error) {
    const bool is_its_own_fault =
        entry.channel == Channel::hook || dynamic_cast<const MailRefused*>(&error) != nullptr;
    const bool hopeless = is_its_own_fault && system_now() - entry.created_at > longest_refusal;
    log::warn("",
              fmt::format("an alert {}: {}", hopeless ? "is given up" : "waits in the outbox", error.what()));
    (is_its_own_fault ? waiting.patience : channel_patience_).failed();
    return hopeless;
  }
}

void OutboxSender::serve(Waiting& waiting, const std::vector<std::string>& recipients,
                         const AlertOptions& options, const std::stop_token& stop) {
  if (waiting.entry.channel == Channel::hook) {
    if (!options.hook.empty()) {
      run_program(options.hook, waiting.entry.content, options.hook_timeout, stop);
    }
    return;
  }
  try {
    send_mail(waiting.entry.content, recipients, options, stop);
    waiting.served.insert(recipients.begin(), recipients.end());
  } catch (const MailRefused&) {
    if (recipients.size() == 1) {
      throw;
    }
    // One address that is refused must neither silence the others nor be forgotten.
    std::exception_ptr refusal;
    for (const std::string& recipient : recipients) {
      try {
        serve(waiting, {recipient}, options, stop);
      } catch (const MailRefused&) {
        refusal = std::current_exception();
      }
    }
    if (refusal) {
      std::rethrow_exception(refusal);
    }
  }
}

// With a full disk this fails, and is tried again; the entry is not sent a second time for that.
void OutboxSender::strike_off_delivered() {
  if (delivered_.empty()) {
    return;
  }
  try {
    Transaction transaction = store_.write(Store::Durability::lazy);
    for (const std::int64_t id : delivered_) {
      Alerts(store_).remove_from_outbox(id);
    }
    transaction.commit();
    delivered_.clear();
  } catch (const std::runtime_error&) {
    return;
  }
}

void alert_directly(const Letter& letter, const std::string& hook_input, const AlertOptions& options,
                    const std::function<void(const std::string& what, std::string_view error)>& report) {
  const auto error_of = [](const auto& deliver) -> std::string {
    try {
      deliver();
      return "";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  };
  for (const std::string& address : options.to) {
    const Mail mail = compose_mail(letter, {address}, {}, options, system_now());
    report("mail to " + address, error_of([&] { send_mail(mail.text, {address}, options, {}); }));
  }
  if (!options.hook.empty()) {
    report("hook " + options.hook.front(),
           error_of([&] { run_program(options.hook, hook_input, options.hook_timeout, {}); }));
  }
}

}  // namespace pricefeed
