#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "base/os/semaphore.hpp"
#include "context/background_work.hpp"
#include "context/daemon_state.hpp"
#include "context/push_queue.hpp"
#include "context/tokens.hpp"
#include "import/stages/import.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// What the threads that serve requests share.
class ServerContext {
 public:
  explicit ServerContext(DaemonState& shared)
      : daemon(shared),
        tokens(shared.settings()->site.state_dir),
        sessions(shared.settings()->site.state_dir, SignInTickets::Kind::session),
        links(shared.settings()->site.state_dir, SignInTickets::Kind::link) {}

  DaemonState& daemon;
  Tokens tokens;
  SignInTickets sessions;
  SignInTickets links;

  PushQueue pushes;
  Semaphore large_jobs{3};  ///< Limits how many uploads are in memory at once.
  std::stop_source stopping;

  BackgroundWork& background() { return background_; }

 private:
  friend class RequestContext;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Store>> idle_stores_;
  BackgroundWork background_;  ///< It comes last, since its threads use all the rest.
};

/// What one request works with: who asks, the settings in force, and a connection to the database.
class RequestContext {
 public:
  RequestContext(ServerContext& shared, Grant caller);
  RequestContext(const RequestContext&) = delete;
  RequestContext& operator=(const RequestContext&) = delete;
  ~RequestContext();

  Store& store();
  const Settings& settings() const { return *settings_; }
  ImportOptions options() const { return {.by = {grant.who()}, .stop = backend.stopping.get_token()}; }

  /// A shop's token reaches that shop alone, and only while it has its file.
  bool reaches(const std::string& feed) const {
    return grant.is_admin() || (feed == grant.shop && settings_->has_settings(feed));
  }

  /// Has the alerts look at a feed that the request may have changed.
  void tell_alerts_of(const std::string& feed) const;

  ServerContext& backend;
  const Grant grant;

 private:
  std::shared_ptr<const Settings> settings_;
  std::unique_ptr<Store> store_;
};

}  // namespace pricefeed
