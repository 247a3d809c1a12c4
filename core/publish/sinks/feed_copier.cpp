#include "publish/sinks/feed_copier.hpp"

#include <algorithm>

#include <fmt/compile.h>

#include "memory/text_pool.hpp"
#include "store/records/former_articles.hpp"

namespace pricefeed {

namespace {

std::int64_t seconds_of(Time time) {
  return time.time_since_epoch().count();
}

/// As in the view `private_price_spans`. The spans of an earlier article have no rank, and those of one price
/// in a row share their last number.
std::string json_of_spans(std::span<const StoredSpan> spans) {
  std::string json = "[";
  StoredSpan later{{.since = never}};
  bool is_same_article = true;
  for (std::int64_t row = 0; const StoredSpan& span : spans) {
    row += span.has_price_of(later) ? 0 : 1;
    if (span.is_online()) {
      fmt::format_to(std::back_inserter(json), FMT_COMPILE(R"({}[{},{},{},"{}",{},{}])"),
                     json.size() > 1 ? "," : "", seconds_of(span.since),
                     seconds_of(std::max(span.since, later.since)), span.price.e4, span.currency.code(),
                     is_same_article ? std::to_string(span.rank) : "null", row);
    }
    is_same_article = is_same_article && !span.is_first_of_article();
    later = span;
  }
  return json + ']';
}

/// Adds the days of the article that the first span has ended, as in the view `private_price_days`.
void add_days(std::span<const StoredSpan> spans, std::string& days) {
  constexpr std::int64_t day = 86400;
  for (std::size_t at = 1;
       at < spans.size() && !spans[0].is_undone && (at == 1 || !spans[at - 1].is_first_of_article()); ++at) {
    if (const Span& span = spans[at]; span.is_online()) {
      fmt::format_to(std::back_inserter(days), R"({}[{},{},{},"{}",{}])", days.empty() ? "" : ",",
                     seconds_of(span.since) / day,
                     std::max(seconds_of(span.since), seconds_of(spans[at - 1].since) - 1) / day,
                     span.price.e4, span.currency.code(), span.rank);
    }
  }
}

}  // namespace

void FeedCopier::copy_all() {
  struct Entry {
    Standing head;
    TextPool::Ref product;
    MatchKind kind;
  };
  LargeArray<Entry> entries;
  TextPool products;
  store_.records().for_each_head(feed_.key, [&](const Head& head) {
    entries.push_back({head, products.add(head.digest ? head.product : head.last_product), head.match});
  });
  std::ranges::sort(
      entries, {}, [](const Entry& entry) { return entry.head.version; });  // So that each page is read once.
  for (const Entry& entry : entries) {
    store_.records().load(entry.head.version, version_);
    send(entry.head, {entry.kind, products[entry.product]}, SiteDatabase::Known::nothing);
  }
  send_former_articles(-1);
}

void FeedCopier::copy_changes(LargeArray<VersionId>& versions, Position sent_until) {
  Records records = store_.records();
  const VersionId first_unsent = records.first_after_position(feed_.key, sent_until);
  std::ranges::sort(versions);
  for (const VersionId id : std::span(versions.begin(), std::unique(versions.begin(), versions.end()))) {
    const auto head =
        records.load_without_texts(id, version_) ? records.head(feed_.key, version_.offer.id) : std::nullopt;
    if (!head || head->version != id) {
      continue;
    }
    const bool has_new_texts = feed_.name == catalog_id || version_.row_with_texts() >= first_unsent;
    if (has_new_texts) {
      records.load(id, version_);
    }
    send(*head, {head->match, head->digest ? head->product : head->last_product},
         has_new_texts ? SiteDatabase::Known::maybe : SiteDatabase::Known::texts);
  }
  send_former_articles(sent_until);
}

void FeedCopier::send(const Standing& head, Match match, SiteDatabase::Known known) {
  if (feed_.name == catalog_id) {
    return target_.put_product(version_);
  }
  const std::span spans = timeline_.open(head.span).all();
  const auto prior_until = [&](ShortTime end) {
    const auto last = std::ranges::find_if(spans, [&](const Span& span) {
      return !span.is_ahead || span.since < std::min(end.get(), head.lingers_until.value_or(never));
    });
    return last != spans.end() ? last->prior_price().value_or(Money{}) : Money{};
  };
  const Terms terms = Terms::of(version_.offer);
  target_.put_offer({feed_.name,
                     version_,
                     match,
                     head.offline.prices(),
                     head.lingers_until,
                     {prior_until(version_.offer.sale ? terms.sale_start : never),
                      prior_until(terms.sale_end), prior_until(never)},
                     json_of_spans(spans)},
                    known);
}

void FeedCopier::send_former_articles(Position after) {
  for (const std::string& id : FormerArticles(store_).changed_after(feed_.key, after)) {
    std::map<std::string, std::string> days_by_product;
    for (const auto& [ended_by, product] : FormerArticles(store_).of(feed_.key, id)) {
      add_days(timeline_.open(ended_by).all(), days_by_product[product]);
    }
    for (const auto& [product, days] : days_by_product) {
      target_.put_old_prices(feed_.name, id, product, "[" + days + "]");
    }
    if (after >= 0 &&
        !store_.records().head(feed_.key, id)) {  // It was pruned, so its spans are now among those.
      version_ = {.deleted = true};
      version_.offer.id = id;
      send({}, {}, SiteDatabase::Known::texts);
    }
  }
}

}  // namespace pricefeed
