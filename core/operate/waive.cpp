#include "operate/waive.hpp"

#include <fmt/core.h>

#include "model/request_error.hpp"

namespace pricefeed {

void waive(Store& store, const std::string& shop, const std::vector<Code>& codes, Time until,
           const Signature& by, Time now) {
  Transaction transaction = store.write(Store::Durability::full);
  const FeedKey feed = store.feeds().create(shop).key;
  for (const Code code : codes) {
    // No shop announces these, and a waiver would let a broken export wipe it or publish half a price.
    if (info_of(code).outcome != Outcome::held || code == Code::feed_empty || code == Code::feed_truncated ||
        code == Code::reading_doubtful) {
      throw RequestError(fmt::format("{} cannot be waived beforehand.{}", name_of(code),
                                     info_of(code).outcome == Outcome::held
                                         ? " Approve such a feed when it is held."
                                         : " It is no guard."));
    }
    store.overrides().add(feed, {.action = Action::waive,
                                 .by = by,
                                 .time = now,
                                 .detail = std::string(name_of(code)),
                                 .until = until});
  }
  store.feeds().expire_verdict(feed);
  transaction.commit();
}

}  // namespace pricefeed
