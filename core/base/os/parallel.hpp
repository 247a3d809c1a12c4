#pragma once

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace pricefeed {

/// Has the numbers below `count` worked on by several threads. Each thread calls `make_worker` once, and then
/// gives its numbers to what that returns.
template <class MakeWorker>
void for_each_in_parallel(std::size_t count, const MakeWorker& make_worker) {
  constexpr std::size_t most_threads = 4;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    auto worker = make_worker();
    for (std::size_t at = next++; at < count; at = next++) {
      worker(at);
    }
  };
  std::vector<std::future<void>> threads(
      std::min(count, std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, most_threads)));
  std::ranges::generate(threads, [&] { return std::async(std::launch::async, work); });
  std::ranges::for_each(threads, &std::future<void>::get);
}

}  // namespace pricefeed
