#include "import/stages/mapping_pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <list>
#include <numeric>
#include <set>
#include <thread>

namespace pricefeed {
namespace {

/// A thread that maps chunks, and the batches that it has filled.
struct Worker {
  static constexpr std::size_t most_ahead = 4;

  Worker(const OpenedFeed& feed, const KnownRecords& known) : mapper(feed, known) {}

  ChunkMapper mapper;
  std::array<MappedBatch, most_ahead> batches;  ///< A ring.
  std::size_t filled = 0;
  std::size_t taken = 0;
  std::exception_ptr fault;  ///< What it met after its last batch.
  std::jthread thread;
};

/// Workers take turns at the splitter. Their batches are taken in the order in which they got their chunks.
class Workers {
 public:
  Workers(const OpenedFeed& feed, const KnownRecords& known, Splitter& splitter, unsigned count)
      : splitter_(splitter) {
    while (workers_.size() < count) {
      Worker& worker = workers_.emplace_back(feed, known);
      worker.thread = std::jthread([this, &worker](const std::stop_token& stop) { work(worker, stop); });
    }
  }

  /// The batch is valid until the next call. Null at the end of the feed.
  MappedBatch* next() {
    std::unique_lock lock(mutex_);
    if (std::exchange(has_lent_batch_, false)) {
      Worker& last = *order_.front();
      if (last.batches.at(last.taken++ % Worker::most_ahead).ends_chunk) {
        order_.pop_front();
      }
      moved_.notify_all();
    }
    moved_.wait(lock, [&] {
      return order_.empty() ? has_ended_
                            : order_.front()->filled > order_.front()->taken || order_.front()->fault;
    });
    if (order_.empty()) {
      return nullptr;
    }
    Worker& worker = *order_.front();
    if (worker.filled == worker.taken) {
      std::rethrow_exception(worker.fault);
    }
    has_lent_batch_ = true;
    return &worker.batches.at(worker.taken % Worker::most_ahead);
  }

  /// The field names that the workers have met. Call it once `next` has returned null.
  std::vector<std::string> names() const {
    std::set<std::string> names;
    for (const Worker& worker : workers_) {
      std::ranges::move(worker.mapper.names(), std::inserter(names, names.end()));
    }
    return {names.begin(), names.end()};
  }

 private:
  template <class Change>
  void announce(const Change& change) {
    const std::lock_guard lock(mutex_);
    change();
    moved_.notify_all();
  }

  /// Gives the worker the next chunk. Returns false at the end of the feed.
  bool take_chunk(Worker& worker) {
    const std::lock_guard turn(splitter_mutex_);
    try {
      const bool has_chunk = worker.mapper.take_chunk(splitter_);
      announce([&] { has_chunk ? order_.push_back(&worker) : void(has_ended_ = true); });
      return has_chunk;
    } catch (...) {
      announce([&] { order_.push_back(&worker); });
      throw;
    }
  }

  void work(Worker& worker, const std::stop_token& stop) noexcept {
    try {
      for (bool needs_chunk = true; !needs_chunk || take_chunk(worker);) {
        if (std::unique_lock lock(mutex_); !moved_.wait(lock, stop, [&] {
              return worker.filled - worker.taken < Worker::most_ahead;
            }) || stop.stop_requested()) {
          return;
        }
        MappedBatch& batch = worker.batches.at(worker.filled % Worker::most_ahead);
        worker.mapper.fill(batch);
        needs_chunk = batch.ends_chunk;
        announce([&] { ++worker.filled; });
      }
    } catch (...) {
      announce([&] { worker.fault = std::current_exception(); });
    }
  }

  Splitter& splitter_;
  std::mutex splitter_mutex_;  ///< It is taken before `mutex_`.
  std::mutex mutex_;
  std::condition_variable_any moved_;
  std::deque<Worker*> order_;  ///< Who has each chunk that is not yet taken whole.
  bool has_ended_ = false;
  bool has_lent_batch_ = false;
  std::list<Worker> workers_;  ///< Last, so that the threads end before the rest is destroyed.
};

/// Gives the batch's records to the taker. Returns false when the taker ends the pass.
bool hand_over(MappedBatch& batch, const OpenedFeed& feed, const RecordTaker& taker,
               const ImportOptions& options, FeedPass& pass) {
  throw_if_stopped(options.stop);
  if (options.progress != nullptr) {
    options.progress->records += std::ssize(batch.entries);
  }
  taker.enter_part(batch.part);
  auto record = batch.records.begin();
  for (auto entry = batch.entries.begin(); entry != batch.entries.end();) {
    if (const auto end =
            std::ranges::find(entry, batch.entries.end(), MappedBatch::not_known, &MappedBatch::Entry::known);
        end != entry) {
      taker.take_known({std::exchange(entry, end), end});
      pass.passed_over_any = true;
      continue;
    }
    if (!feed.shop().is_catalog()) {
      pass.survey.add(record->mapped, record->sample);
    }
    if (!pass.part_surveys.empty()) {
      pass.part_surveys[batch.part].add_price(record->mapped, record->sample);
    }
    if (!taker.take_mapped(*record++)) {
      return false;
    }
    ++entry;
  }
  return true;
}

}  // namespace

FeedPass map_feed(const OpenedFeed& feed, const KnownRecords& known, const RecordTaker& taker,
                  const ImportOptions& options) {
  constexpr std::int64_t least_for_threads = std::int64_t{1} << 20;
  FeedPass pass{{feed.plan(), feed.shop().mapping}};
  const std::size_t parts = feed.content().sections().size();
  while (parts > 1 && !feed.shop().is_catalog() && pass.part_surveys.size() < parts) {
    constexpr std::size_t prices_per_part = 30;
    pass.part_surveys.emplace_back(feed.plan(), feed.shop().mapping, prices_per_part);
  }
  const auto splitter = feed.splitter();

  if (options.threads > 1 && feed.content().size() >= least_for_threads) {
    Workers workers(feed, known, *splitter, options.threads);
    while (MappedBatch* batch = workers.next()) {
      if (!hand_over(*batch, feed, taker, options, pass)) {
        return pass;
      }
    }
    pass.names = workers.names();
  } else {
    ChunkMapper mapper(feed, known);
    MappedBatch batch{.entries = {}, .records = {}, .ends_chunk = true};
    for (bool goes_on = true; goes_on && (!batch.ends_chunk || mapper.take_chunk(*splitter));) {
      mapper.fill(batch);
      goes_on = hand_over(batch, feed, taker, options, pass);
    }
    pass.names = mapper.names();
  }
  pass.endings = splitter->take_endings();
  // A total that a part states may be that of the whole feed.
  const std::int64_t records = std::accumulate(
      pass.endings.begin(), pass.endings.end(), std::int64_t{0},
      [](std::int64_t sum, const PartEnding& ending) { return sum + ending.envelope.records; });
  for (PartEnding& ending : pass.endings) {
    ending.envelope.records = records;
  }
  return pass;
}

}  // namespace pricefeed
