#include "import/catalog/verdicts.hpp"

#include <algorithm>

#include "import/place/market_review.hpp"
#include "import/place/place.hpp"
#include "model/thresholds.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {

static void apply_to_shop(Store& store, std::span<const MatchVerdict> verdicts, const Clock& clock,
                          const std::stop_token& stop) {
  const FeedState shop = store.feeds().at(feed_of(verdicts.front().record));
  const FeedLock lock(store.folder(), shop.name, stop);
  Transaction transaction = store.write(Store::Durability::lazy);
  Placements offers{shop.key, clock()};
  Version version;
  for (const MatchVerdict& verdict : verdicts) {
    store.records().for_each_from(verdict.record, 1, [&](const Head& head) {
      const bool is_overtaken = is_grouped(verdict.kind) && !head.product.empty() && !is_grouped(head.match);
      if (head.record == verdict.record && head.digest && !is_overtaken &&
          store.records().load_without_texts(head.version, version) &&
          version.row_with_texts() == verdict.texts) {
        Placement& offer = offers.add(head);
        offer.needs_match = true;
        offer.match =
            is_grouped(verdict.kind) && is_misfit(head.match) ? MatchKind::grouped_misfit : verdict.kind;
        offer.product = offers.texts.add(verdict.product);
      }
    });
  }
  place(store, offers, {.keeps_title_matches = true, .expects_products = true});
  if (commit_placements(store, offers)) {
    store.feeds().expire_verdict(shop.key);  // Its counts, and whether it is held, rest on the matches.
    review_markets(store, offers.now);
  }
  transaction.commit();
}

void apply_verdicts(Store& store, std::vector<MatchVerdict> verdicts, const Clock& clock,
                    const std::stop_token& stop) {
  std::ranges::sort(verdicts, {}, &MatchVerdict::record);
  for (std::span rest = verdicts; !rest.empty();) {
    const std::span part = rest.first(std::min(rest.size(), threshold::verdicts_per_transaction));
    const auto end = std::ranges::lower_bound(part, records_of(feed_of(part.front().record) + 1), {},
                                              &MatchVerdict::record);
    apply_to_shop(store, {part.begin(), end}, clock, stop);
    rest = {end, rest.end()};
  }
}

}  // namespace pricefeed
