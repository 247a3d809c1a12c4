#include "context/suspect_list.hpp"

#include <algorithm>

namespace pricefeed {

SuspectList::Found SuspectList::get(Store& store, Time now, const std::stop_token& stop) {
  constexpr std::int64_t most_searched_at_once = 50'000;
  constexpr Seconds most_age = std::chrono::minutes(5);
  if (store.feeds().site_counts().matched <= most_searched_at_once) {
    return {find_suspects(store, "", now), now};
  }
  const std::lock_guard lock(mutex_);
  if (search_.valid() && search_.wait_for(Seconds(0)) == std::future_status::ready) {
    last_ = search_.get();
  }
  if (!search_.valid() && (!last_.searched_at || std::chrono::abs(now - *last_.searched_at) > most_age)) {
    search_ = std::async(std::launch::async, [folder = store.folder().path(), now, stop] {
      Store own(folder, Store::Access::read);
      return Found{find_suspects(own, "", now, stop), now};
    });
  }
  if (last_.searched_at) {
    return last_;
  }
  constexpr std::size_t most_meanwhile = 100;
  Found withheld;
  for (const FeedState& feed : store.feeds().all()) {
    if (const std::size_t room = most_meanwhile - withheld.suspects.size(); room > 0) {
      std::ranges::move(withheld_offers(store, feed, now, room), std::back_inserter(withheld.suspects));
    }
  }
  return withheld;
}

}  // namespace pricefeed
