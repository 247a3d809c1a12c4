#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>

#include "http/http.hpp"
#include "import/stages/import.hpp"

namespace pricefeed {

/// Requests that may take longer than a browser or a proxy waits. Each goes on in a thread of its own, and
/// its answer is kept for a while.
class BackgroundWork {
 public:
  struct Job {
    std::string owner;  ///< Only this visitor gets the answer.
    std::string page;   ///< Where another is sent when it is done.
    Time started;
    Progress progress{};
    std::shared_future<HttpResponse> answer{};

    bool ends_within(std::chrono::milliseconds time) const {
      return answer.wait_for(time) == std::future_status::ready;
    }
  };

  /// Starts the work, unless a job of that name is under way. Returns the job; null when too many are.
  std::shared_ptr<Job> start(const std::string& name, std::string owner, std::string page,
                             std::function<HttpResponse(Progress&)> work);
  /// Null when there is none.
  std::shared_ptr<Job> find(const std::string& name);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Job>> jobs_;
};

}  // namespace pricefeed
