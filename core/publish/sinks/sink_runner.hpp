#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include "publish/sinks/sink.hpp"
#include "store/delivery/sinks.hpp"

namespace pricefeed {

/// Keeps one sink up with the change stream, on a thread of its own. Its cursor is saved after each delivery,
/// so a crash repeats that one at most.
class SinkRunner {
 public:
  SinkRunner(const std::filesystem::path& state_dir, std::string name, const SinkOptions& options,
             HasShop has_shop);

  const SinkOptions& options() const { return options_; }

 private:
  void catch_up(const std::stop_token& stop);
  std::optional<Cursor> advance(const std::optional<Cursor>& cursor, const std::stop_token& stop);
  void note_failure(const std::string& failure);
  void save();

  std::string name_;
  SinkOptions options_;
  Store store_;
  std::unique_ptr<Sink> sink_;
  SinkState state_;
  Position caught_up_to_ = -1;
  std::jthread thread_;
};

}  // namespace pricefeed
