#include "context/request_context.hpp"

namespace pricefeed {

RequestContext::RequestContext(ServerContext& shared, Grant caller)
    : backend(shared), grant(std::move(caller)), settings_(shared.daemon.settings()) {}

RequestContext::~RequestContext() {
  constexpr std::size_t most_idle = 4;
  const std::lock_guard lock(backend.mutex_);
  if (store_ && backend.idle_stores_.size() < most_idle) {
    store_->rest();
    backend.idle_stores_.push_back(std::move(store_));
  }
}

Store& RequestContext::store() {
  if (const std::lock_guard lock(backend.mutex_); !store_ && !backend.idle_stores_.empty()) {
    store_ = std::move(backend.idle_stores_.back());
    backend.idle_stores_.pop_back();
  }
  if (!store_) {
    store_ = std::make_unique<Store>(settings_->site.state_dir, Store::Access::write);
  }
  return *store_;
}

void RequestContext::tell_alerts_of(const std::string& feed) const {
  if (settings_->has_settings(feed)) {
    backend.daemon.with([&](SharedState& shared) { shared.imported.insert(feed); });
  }
}

}  // namespace pricefeed
