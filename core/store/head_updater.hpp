#pragma once

#include <vector>

#include "store/records.hpp"

namespace pricefeed {

/// Points existing heads at their new versions, inside a write transaction.
class HeadUpdater : Queries {
 public:
  /// Is called before a head loses its match or its keys, while they can still be read.
  using BeforeRematch = std::function<void(std::string_view id)>;

  /// `is_dense` says that a large share of the feed's heads will be updated, in the order of their ids.
  HeadUpdater(Store& store, FeedKey feed, bool is_dense, BeforeRematch before_rematch)
      : Queries(store), feed_(feed), is_dense_(is_dense), before_rematch_(std::move(before_rematch)) {}

  /// The head's texts stay valid until `flush`.
  void update(const Head& head);
  void flush();

 private:
  struct Waiting {
    Head head;
    bool is_written = false;
  };

  void write_one(const Head& head);
  void write_in_one_pass();

  FeedKey feed_;
  bool is_dense_;
  BeforeRematch before_rematch_;
  std::vector<Waiting> waiting_;
};

}  // namespace pricefeed
