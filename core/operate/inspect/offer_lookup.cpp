#include "operate/inspect/offer_lookup.hpp"

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "model/gtin.hpp"
#include "model/request_error.hpp"

namespace pricefeed {

std::vector<std::string> offers_named(Store& store, const FeedState& feed, const std::string& id_or_gtin) {
  std::string id;
  if (find_invalid_utf8(id_or_gtin) == std::string::npos) {
    assign_clean(id, id_or_gtin);
  }
  if (store.records().head(feed.key, id) || store.overrides().is_blocked(feed.key, id)) {
    return {id};
  }
  const auto gtin = Gtin::parse(id);
  return gtin ? store.records().ids_with_gtin(feed.key, gtin->number()) : std::vector<std::string>();
}

std::vector<std::string> other_sellers_of(Store& store, const FeedState& feed, const std::string& id) {
  std::vector<std::string> ids = store.records().ids_after(feed.key, id + "@", 20);
  std::erase_if(ids, [&](const std::string& other) {
    const auto offer = store.records().live(feed.key, other);
    return !offer || other != id_with_seller(id, offer->seller);
  });
  return ids;
}

std::string offer_named(Store& store, const std::string& shop, const std::string& id_or_gtin) {
  const std::vector<std::string> ids = offers_named(store, store.feeds().state_of(shop), id_or_gtin);
  if (ids.empty()) {
    throw RequestError("{} has no stored offer with the id or GTIN \"{}\". `explain` looks in its feed too.",
                       shop, printable(id_or_gtin));
  }
  if (ids.size() > 1) {
    throw RequestError("Several offers of {} have that GTIN. Name one: {}.", shop, listed(ids));
  }
  return ids.front();
}

}  // namespace pricefeed
