#include "context/background_work.hpp"

#include <algorithm>

namespace pricefeed {

std::shared_ptr<BackgroundWork::Job> BackgroundWork::start(const std::string& name, std::string owner,
                                                           std::string page,
                                                           std::function<HttpResponse(Progress&)> work) {
  constexpr std::ptrdiff_t most_under_way = 16;
  constexpr std::size_t most_kept = 100;
  const auto is_done = [](const auto& entry) { return entry.second->ends_within({}); };
  const std::lock_guard lock(mutex_);
  if (const auto known = jobs_.find(name); known != jobs_.end() && !is_done(*known)) {
    return known->second;
  }
  if (std::ssize(jobs_) - std::ranges::count_if(jobs_, is_done) >= most_under_way) {
    return nullptr;
  }
  if (jobs_.size() >= most_kept) {
    jobs_.erase(std::ranges::min_element(
        jobs_, {}, [&](const auto& entry) { return is_done(entry) ? entry.second->started : never; }));
  }
  const std::shared_ptr<Job> job(new Job{std::move(owner), std::move(page), system_now()});
  job->answer = std::async(std::launch::async, std::move(work), std::ref(job->progress));
  return jobs_[name] = job;
}

std::shared_ptr<BackgroundWork::Job> BackgroundWork::find(const std::string& name) {
  const std::lock_guard lock(mutex_);
  const auto known = jobs_.find(name);
  return known != jobs_.end() ? known->second : nullptr;
}

}  // namespace pricefeed
