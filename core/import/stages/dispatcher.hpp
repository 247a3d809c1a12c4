#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "base/os/semaphore.hpp"
#include "import/stages/import.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Runs imports side by side. A shop whose host is busy waits in the queue, not in a thread, so one slow host
/// cannot take up them all.
class Dispatcher {
 public:
  /// Gets an import's report, on any thread, and must not throw. A dropped or interrupted import has none.
  using Done = std::function<void(const std::optional<Report>&)>;

  Dispatcher(const SiteSettings& site, Store::Access access);

  /// Interrupts the imports under way, and drops those that wait.
  ~Dispatcher();

  using Work = std::function<Report(Store&, const ShopSettings&, const ImportOptions&)>;

  void submit(ShopPointer shop, ImportOptions options, Done done, Work stages = import_feed);

  /// Drops the imports that have not started.
  void drop_waiting();
  void set_limits(const SiteSettings& site);

  /// Whether all that was submitted is done.
  bool wait_for(std::chrono::milliseconds patience);

 private:
  struct Job {
    ShopPointer shop;
    std::string host;  ///< Empty for a local file.
    ImportOptions options;
    Done done;
    Work stages;
  };

  void work(const std::stop_token& stop);
  void run(Job& job, std::optional<Store>& store, const std::stop_token& stop);

  std::filesystem::path state_dir_;
  Store::Access access_;
  std::int64_t parallel_;
  std::int64_t per_host_;
  Semaphore processing_;

  std::mutex mutex_;
  std::condition_variable_any job_ready_;
  std::condition_variable all_done_;
  std::list<Job> waiting_;
  std::map<std::string, std::int64_t> running_on_host_;
  std::size_t unfinished_ = 0;
  std::int64_t running_ = 0;
  std::vector<std::jthread> workers_;
};

}  // namespace pricefeed
