#pragma once

#include <thread>

#include "alert/courier.hpp"
#include "alert/watch.hpp"
#include "service/board.hpp"

namespace pricefeed::service {

/// Keeps the alerts in step with the shops, on a thread of its own.
class Alerter {
 public:
  /// `program` is how mails call pricefeed.
  Alerter(Board& board, std::string program);

 private:
  void step();
  static Case installation_case(const Notes& notes);

  Board& board_;
  std::string program_;
  Store store_;
  Courier mail_;
  Courier hook_;
  Watch watch_;
  std::shared_ptr<const Settings> reviewed_settings_;
  std::chrono::steady_clock::time_point next_full_review_;
  std::jthread thread_;
};

}  // namespace pricefeed::service
