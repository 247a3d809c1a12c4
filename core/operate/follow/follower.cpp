#include "operate/follow/follower.hpp"

#include "import/catalog/rematching.hpp"
#include "import/place/market_review.hpp"
#include "operate/review/queue_upkeep.hpp"
#include "operate/search/indexing.hpp"
#include "publish/change_stream.hpp"
#include "store/catalog/product_summaries.hpp"
#include "store/market/price_bands.hpp"

namespace pricefeed {

bool follow_stream(Store& store, const Settings& settings, Upkeep upkeep, Growth& growth,
                   const std::stop_token& stop) {
  stream_what_is_due(store);
  const Growth grown = refresh_matching(store, settings, system_now, stop);
  growth = {growth.made + grown.made, growth.grouped + grown.grouped, growth.moved + grown.moved};
  const bool is_importing = PriceBands(store).are_behind() && store.folder().is_any_feed_locked();
  review_all_markets(store, is_importing ? Backlog::left : Backlog::included, system_now, stop);

  const bool has_summarised = upkeep >= Upkeep::views && ProductSummaries(store).refresh_some();
  if (upkeep < Upkeep::console) {
    return has_summarised;
  }
  const bool has_indexed = !settings.site.listen.empty() && extend_search_index(store, settings, stop);
  return refresh_review_queue(store, settings, system_now(), stop) || has_indexed || has_summarised;
}

}  // namespace pricefeed
