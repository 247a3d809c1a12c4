#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "model/time.hpp"
#include "store/keys.hpp"

namespace pricefeed {

/// A version that arrived after a newer one, and so never was current.
struct LateVersion {
  std::int64_t number = 0;
  Time stamp{};
  std::string payload{};
};

/// What it takes to put records in the order of their senders' timestamps.
class Backdated {
 public:
  explicit Backdated(Database& database) : database_(database) {}

  void add(FeedKey feed, std::string_view id, const LateVersion& version, Time now);
  void for_each(FeedKey feed, std::string_view id, const std::function<void(const LateVersion&)>& visit);
  bool has_any(FeedKey feed);

  /// Of the version that follows the one with number `current`.
  std::int64_t next_number(FeedKey feed, std::string_view id, std::int64_t current);

  /// Notes that the record was sent again as it is, or deleted while it was not there, so that nothing older
  /// than that replaces it.
  void reassert(FeedKey feed, std::string_view id, Time stamp);
  Time reasserted_at(FeedKey feed, std::string_view id);

  void prune(FeedKey feed, Time cutoff);

 private:
  Database& database_;
};

}  // namespace pricefeed
