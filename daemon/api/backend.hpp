#pragma once

#include <memory>
#include <mutex>
#include <stop_token>
#include <vector>

#include "api/tickets.hpp"
#include "api/tokens.hpp"
#include "api/turns.hpp"
#include "import/gate.hpp"
#include "import/options.hpp"
#include "operate/review.hpp"
#include "service/board.hpp"
#include "store/store.hpp"

namespace pricefeed::api {

/// What the threads that serve requests share.
class Backend {
 public:
  explicit Backend(service::Board& shared)
      : board(shared),
        tokens(shared.settings()->site.state_dir),
        sessions(shared.settings()->site.state_dir, Tickets::Kind::session),
        links(shared.settings()->site.state_dir, Tickets::Kind::link) {}

  service::Board& board;
  Tokens tokens;
  Tickets sessions;
  Tickets links;
  Reviewer reviewer;
  Turns pushes;
  Gate large_jobs{3};  ///< Limits how many uploads are in memory at once.
  std::stop_source stopping;

 private:
  friend class Call;

  std::mutex mutex_;
  std::vector<std::unique_ptr<Store>> idle_stores_;
};

/// One request's use of it: who asks, the settings in force, and a connection to the database.
class Call {
 public:
  Call(Backend& shared, Grant caller);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  Store& store();
  const Settings& settings() const { return *settings_; }
  ImportOptions options() const { return {.by = {grant.who()}, .stop = backend.stopping.get_token()}; }

  /// A shop's token reaches that shop alone, and only while it has its file.
  bool reaches(const std::string& feed) const {
    return grant.is_admin() || (feed == grant.shop && settings_->has_file(feed));
  }

  /// For one that may have changed the feed.
  void tell_alerts_of(const std::string& feed) const;

  Backend& backend;
  const Grant grant;

 private:
  std::shared_ptr<const Settings> settings_;
  std::unique_ptr<Store> store_;
};

}  // namespace pricefeed::api
