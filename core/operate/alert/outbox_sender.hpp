#pragma once

#include <list>
#include <mutex>
#include <set>
#include <thread>

#include "operate/alert/mail.hpp"
#include "settings/site_settings.hpp"
#include "store/delivery/alerts.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Empties one channel of the outbox, in order and at least once, on a thread of its own.
class OutboxSender {
 public:
  OutboxSender(const std::filesystem::path& state_dir, Channel channel,
               std::function<AlertOptions()> options);

  /// An entry without an id could not be stored, and is sent from memory.
  void post(OutboxEntry entry);
  std::size_t waiting() const;

 private:
  using Instant = std::chrono::steady_clock::time_point;

  /// Waits twice as long after each failure.
  struct Patience {
    Instant next_try{};
    Seconds pause{1};

    void failed();
  };

  struct Waiting {
    OutboxEntry entry;
    Patience patience{};
    std::set<std::string> served{};

    bool holds_up(const OutboxEntry& later, const std::string& recipient) const;
  };

  void deliver_waiting(const std::stop_token& stop);

  /// Whether the entry is done with.
  bool attempt(Waiting& waiting, const std::vector<const Waiting*>& stuck, const std::stop_token& stop);
  static void serve(Waiting& waiting, const std::vector<std::string>& recipients, const AlertOptions& options,
                    const std::stop_token& stop);
  void strike_off_delivered();

  Store store_;
  std::function<AlertOptions()> options_;
  mutable std::mutex mutex_;
  std::list<Waiting> waiting_;  ///< Other threads only append to it.
  Patience channel_patience_;
  std::vector<std::int64_t> delivered_;
  std::jthread thread_;
};

/// Mails each of the operator's addresses and runs the hook, without the outbox. After each delivery it calls
/// `report`, with an empty `error` if that one went well.
void alert_directly(const Letter& letter, const std::string& hook_input, const AlertOptions& options,
                    const std::function<void(const std::string& what, std::string_view error)>& report);

}  // namespace pricefeed
