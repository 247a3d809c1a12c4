#include "publish/sinks/feed_copier.hpp"

#include <algorithm>

#include <fmt/compile.h>

#include "memory/text_pool.hpp"
#include "store/old_prices.hpp"

namespace pricefeed {

FeedCopier::FeedCopier(Store& store, const FeedState& feed, SiteDatabase& target)
    : store_(store),
      feed_(feed),
      target_(target),
      timeline_(store, feed),
      has_blocks_(store.overrides().has_had_blocks(feed.key)) {}

void FeedCopier::copy_all() {
  struct Entry {
    VersionId version;
    TextPool::Ref product;
    std::optional<Time> lingers_until;
    MatchKind kind;
  };
  LargeArray<Entry> entries;
  TextPool products;
  store_.records().for_each_head(feed_.key, [&](const Head& head) {
    entries.push_back({head.version, products.add(head.match.product), head.lingers_until, head.match.kind});
  });
  std::ranges::sort(entries, {}, &Entry::version);  // So that each page is read once.
  for (const Entry& entry : entries) {
    store_.records().load(entry.version, version_);
    send(entry.kind, products[entry.product], entry.lingers_until, SiteDatabase::Known::nothing);
  }
  send_old_prices("");
}

void FeedCopier::copy_changes(LargeArray<VersionId>& versions, Position sent_until) {
  Records records = store_.records();
  const bool has_old_prices = OldPrices(store_).has_any(feed_.key);
  std::ranges::sort(versions);
  for (const VersionId id : std::span(versions.begin(), std::unique(versions.begin(), versions.end()))) {
    const auto head =
        records.load_without_texts(id, version_) ? records.head(feed_.key, version_.offer.id) : std::nullopt;
    if (!head || head->version != id) {
      continue;
    }
    const bool has_new_texts =
        feed_.name == catalog_id ||
        timeline_.commit_of(version_.texts_in != 0 ? version_.texts_in : id).position > sent_until;
    if (has_new_texts) {
      records.load(id, version_);
    }
    send(head->match, head->product, head->lingers_until,
         has_new_texts ? SiteDatabase::Known::maybe : SiteDatabase::Known::texts);
    // The spans that it had there may have been pruned here since, and are now among these.
    if (has_old_prices) {
      send_old_prices(version_.offer.id);
    }
  }
}

void FeedCopier::send(MatchKind kind, std::string_view product, std::optional<Time> lingers_until,
                      SiteDatabase::Known known) {
  if (feed_.name == catalog_id) {
    return target_.put_product(version_);
  }
  const std::string last_product =
      version_.deleted ? store_.records().last_product(feed_.key, version_.offer.id).value_or("") : "";
  const bool is_blocked = has_blocks_ && store_.overrides().is_blocked(feed_.key, version_.offer.id);
  const Prices offline =
      prices_of(is_blocked || (version_.hold && !version_.hold->is_for_sale), is_blocked || version_.hold) |
      (version_.has_open_market_hold() ? version_.market_hold->prices : Prices::none);
  write_spans(lingers_until);
  target_.put_offer({feed_.name,
                     version_,
                     {kind, version_.deleted ? last_product : product},
                     offline,
                     lingers_until,
                     spans_},
                    known);
}

void FeedCopier::send_old_prices(std::string_view id) {
  OldPrices(store_).for_each(feed_.key, id,
                             [&](std::string_view offer, std::string_view product, std::string_view days) {
                               target_.put_old_prices(feed_.name, offer, product, days);
                             });
}

/// Spans that differ in nothing but their time are written as one, so that a change of stock adds none.
void FeedCopier::write_spans(std::optional<Time> lingers_until) {
  spans_ = "[";
  PriceSpan open{};
  std::optional<int> open_rank;
  std::int64_t run = 0;
  const auto close = [&] {
    if (open.price.e4 > 0) {
      fmt::format_to(std::back_inserter(spans_), FMT_COMPILE(R"({}[{},{},{},"{}",{},{}])"),
                     spans_.size() > 1 ? "," : "", open.since.time_since_epoch().count(),
                     open.until.time_since_epoch().count(), open.price.e4, open.currency,
                     open_rank ? std::to_string(*open_rank) : "null", run);
    }
  };
  const auto take = [&](const PriceSpan& span, bool is_same_article) {
    const auto rank = is_same_article ? std::optional(span.rank) : std::nullopt;
    const bool is_same_price = span.price == open.price && span.currency == open.currency;
    if (is_same_price && rank == open_rank && span.until == open.since) {
      open.since = span.since;
      return;
    }
    close();
    run += is_same_price ? 0 : 1;
    open = span;
    open_rank = rank;
  };
  timeline_.for_each_span(version_, lingers_until, std::ref(take));
  close();
  spans_ += ']';
}

}  // namespace pricefeed
