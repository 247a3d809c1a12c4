#include "import/stages/dispatcher.hpp"

#include <algorithm>

#include "base/net/url.hpp"

namespace pricefeed {

// One more large feed than there are cores, since one of them is often waiting for the disk.
Dispatcher::Dispatcher(const SiteSettings& site, Store::Access access)
    : state_dir_(site.state_dir),
      access_(access),
      parallel_(site.parallel),
      per_host_(site.per_host),
      processing_(std::max(2U, std::thread::hardware_concurrency()) + 1) {}

Dispatcher::~Dispatcher() {
  for (std::jthread& worker : workers_) {
    worker.request_stop();
  }
}

void Dispatcher::submit(ShopPointer shop, ImportOptions options, Done done, Work stages) {
  std::string host = is_url(shop->fetch.url) ? Url::parse(shop->fetch.url).value().host : "";
  const std::lock_guard lock(mutex_);
  waiting_.push_back(
      {std::move(shop), std::move(host), std::move(options), std::move(done), std::move(stages)});
  if (++unfinished_ > workers_.size() && std::ssize(workers_) < parallel_) {
    workers_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
  job_ready_.notify_one();
}

void Dispatcher::drop_waiting() {
  std::unique_lock lock(mutex_);
  const std::list<Job> dropped = std::exchange(waiting_, {});
  unfinished_ -= dropped.size();
  lock.unlock();
  for (const Job& job : dropped) {
    job.done(std::nullopt);
  }
}

void Dispatcher::set_limits(const SiteSettings& site) {
  const std::lock_guard lock(mutex_);
  parallel_ = site.parallel;
  per_host_ = site.per_host;
}

bool Dispatcher::wait_for(std::chrono::milliseconds patience) {
  std::unique_lock lock(mutex_);
  return all_done_.wait_for(lock, patience, [&] { return unfinished_ == 0; });
}

void Dispatcher::work(const std::stop_token& stop) {
  std::optional<Store> store;
  std::unique_lock lock(mutex_);
  auto next = waiting_.end();
  const auto find_next = [&] {
    next = std::ranges::find_if(
        waiting_, [&](const Job& job) { return job.host.empty() || running_on_host_[job.host] < per_host_; });
    return next != waiting_.end() && running_ < parallel_;
  };
  while (job_ready_.wait(lock, stop, find_next) && !stop.stop_requested()) {
    Job job = std::move(*next);
    waiting_.erase(next);
    ++running_on_host_[job.host];
    ++running_;
    lock.unlock();
    run(job, store, stop);
    lock.lock();
    --running_on_host_[job.host];
    --running_;
    if (--unfinished_ == 0) {
      all_done_.notify_all();
    } else {
      job_ready_.notify_one();
    }
  }
}

void Dispatcher::run(Job& job, std::optional<Store>& store, const std::stop_token& stop) {
  job.options.stop = stop;
  job.options.processing = &processing_;
  std::optional<Report> report;
  try {
    if (!store) {
      store.emplace(state_dir_, access_);
    }
    report = job.stages(*store, *job.shop, job.options);
    store->rest();
  } catch (const Interrupted&) {
    report.reset();
  } catch (const std::exception& error) {
    report = report_of_failure(job.shop->id, job.options.clock(), error);
  }
  job.done(report);
}

}  // namespace pricefeed
