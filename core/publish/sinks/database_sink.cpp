#include <algorithm>

#include <fmt/compile.h>

#include "base/memory/large_array.hpp"
#include "base/memory/text_pool.hpp"
#include "base/text/wording.hpp"
#include "publish/sinks/sink.hpp"
#include "publish/sinks/site_database.hpp"
#include "store/catalog/families.hpp"
#include "store/catalog/made_products.hpp"
#include "store/records/former_articles.hpp"
#include "store/records/stream.hpp"
#include "store/records/timeline.hpp"
#include "store/store.hpp"

namespace pricefeed {

namespace {

using namespace std::chrono_literals;
using Shops = std::map<std::string, SiteDatabase::Shop>;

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

/// Sends one feed's records to a site's database. It lives within one snapshot of the store.
class FeedCopier {
 public:
  FeedCopier(Store& store, const FeedState& feed, SiteDatabase& target)
      : store_(store), feed_(feed), target_(target), timeline_(store, feed, system_now()) {}

  /// The target has nothing of the shop.
  void copy_all() {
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
    // In this order each page of the database is read once.
    std::ranges::sort(entries, {}, [](const Entry& entry) { return entry.head.version; });
    for (const Entry& entry : entries) {
      store_.records().load(entry.head.version, version_);
      send(entry.head, {entry.kind, products[entry.product]}, SiteDatabase::Known::nothing);
    }
    send_former_articles(-1);
  }

  /// Sends those of the versions that are current. The target has all that was committed up to that position.
  void copy_changes(LargeArray<VersionId>& versions, Position sent_until) {
    Records records = store_.records();
    const VersionId first_unsent = records.first_after_position(feed_.key, sent_until);
    std::ranges::sort(versions);
    for (const VersionId id : std::span(versions.begin(), std::unique(versions.begin(), versions.end()))) {
      const auto head = records.load_without_texts(id, version_) ? records.head(feed_.key, version_.offer.id)
                                                                 : std::nullopt;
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

 private:
  void send(const Standing& head, Match match, SiteDatabase::Known known) {
    if (feed_.name == catalog_id) {
      return target_.put_product(version_, Families(store_).of(version_.offer.id));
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

  void send_former_articles(Position after) {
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

  Store& store_;
  const FeedState& feed_;
  SiteDatabase& target_;
  Timeline timeline_;
  Version version_;  ///< The one at hand.
};

/// Keeps a database of the site's own current. The cursor that counts is the one in that database.
class DatabaseSink final : public Sink {
 public:
  DatabaseSink(SinkOptions options, HasShop has_shop)
      : options_(std::move(options)),
        filter_{.feeds = {options_.feeds.begin(), options_.feeds.end()}},
        has_shop_(std::move(has_shop)) {
    if (!filter_.feeds.empty()) {  // With two names, positions are those of the whole stream.
      filter_.feeds.insert({std::string(catalog_id), ""});
    }
  }

  Cursor advance(Store& store, const std::optional<Cursor>& /*cursor*/,
                 const std::stop_token& stop) override {
    server_ =
        options_.server.empty() ? fmt::format("{:012x}", Stream(store).installation()) : options_.server;
    auto target = target_ ? std::move(target_) : open(store, stop);  // It is kept only if all goes well.
    Cursor reached = copy(store, *target, target->begin());
    target->commit(reached.str(), Stream(store).installation());
    has_stale_summaries_ = target->refresh_summaries();
    target_ = std::move(target);
    synced_at_ = std::chrono::steady_clock::now();
    return reached;
  }

  /// A confirmation is not on the stream. Nor is what happens over there: a restart, or a shop that is
  /// released.
  bool is_due(Store& store) override {
    const auto now = std::chrono::steady_clock::now();
    if (has_stale_summaries_ || now - synced_at_ >= (refused_.empty() ? 10s : 1s)) {
      return true;
    }
    if (now - looked_at_ < 500ms) {
      return false;
    }
    looked_at_ = now;
    return own_shops(store) != own_;
  }

  std::string complaint() const override {
    return refused_.empty() ? ""
                            : fmt::format(
                                  "it leaves out {}, since a shop belongs to one server. To move a shop "
                                  "here, use move-out and move-in. If that server is gone for good, "
                                  "run CALL release_shops_of('NAME') in the schema",
                                  listed(refused_));
  }

 private:
  std::unique_ptr<SiteDatabase> open(Store& store, const std::stop_token& stop) const {
    auto target = connect_to_postgresql(options_, server_, stop);
    // The epoch tells this installation from one that was restored from its backup.
    target->adopt_former_names(Stream(store).installation(), Cursor::start_in(Stream(store).epoch()));
    return target;
  }

  bool wants(const FeedState& feed) const {
    return !feed.is_free && feed.confirmed_at && !feed.has_moved_out() &&
           (filter_.feeds.empty() || filter_.feeds.contains(feed.name));
  }

  SiteDatabase::Shop shop_of(const FeedState& feed) const {
    return {server_,
            !has_shop_(feed.name),
            feed.display_name.empty() ? feed.name : feed.display_name,
            feed.offers,
            feed.confirmed_at.value(),
            feed.expires_at(),
            feed.history_from};
  }

  Shops own_shops(Store& store) const {
    Shops shops;
    for (const FeedState& feed : store.feeds().all()) {
      if (wants(feed) && feed.name != catalog_id) {
        shops[feed.name] = shop_of(feed);
      }
    }
    return shops;
  }

  /// The position up to which the database has our changes; nothing when it needs them all.
  std::optional<Position> sent_until(Store& store, const SiteDatabase::State& state,
                                     const Cursor& now) const {
    const auto stored = Cursor::parse(state.cursor);
    const bool goes_on = stored && stored->epoch == now.epoch && stored->scope == now.scope &&
                         stored->position <= now.position &&
                         Stream(store).pruned_after(stored->position).empty();
    return goes_on ? std::optional(stored->position) : std::nullopt;
  }

  /// All is read from one snapshot, so the database gets each import whole.
  Cursor copy(Store& store, SiteDatabase& target, const SiteDatabase::State& state) {
    const Transaction snapshot = store.snapshot();
    Cursor reached = open_stream(store, filter_, std::nullopt);
    reached.in_snapshot = false;
    const auto from = sent_until(store, state, reached);
    auto changes = from ? changes_after(store, *from) : std::map<FeedKey, LargeArray<VersionId>>();
    own_ = own_shops(store);
    refused_.clear();
    for (const FeedState& feed : store.feeds().all()) {
      const auto stored = state.shops.find(feed.name);
      const SiteDatabase::Shop* before = stored != state.shops.end() ? &stored->second : nullptr;
      const bool has_moved_in = feed.moved > from.value_or(0);
      if (!wants(feed) || (feed.name != catalog_id && !claim(feed.name, before, has_moved_in, target))) {
        continue;
      }
      if (!from || has_moved_in ||
          (feed.name != catalog_id &&
           (before == nullptr || before->server != server_ || before->is_left_over))) {
        if (feed.name != catalog_id) {
          target.clear_shop(feed.name, before, has_moved_in);
        }
        FeedCopier(store, feed, target).copy_all();
      } else {
        FeedCopier(store, feed, target).copy_changes(changes[feed.key], *from);
      }
    }
    if (!from) {
      target.clear_moves();
    }
    MadeProducts(store).for_each_move(
        from.value_or(0), [&](auto product, auto moved_to) { target.put_move(product, moved_to); });
    let_go_of_unknown_shops(store, state, target);
    return reached;
  }

  static std::map<FeedKey, LargeArray<VersionId>> changes_after(Store& store, Position position) {
    std::map<FeedKey, LargeArray<VersionId>> changes;
    while (const auto batch = Stream(store).batch_from(std::nullopt, position + 1)) {
      changes[batch->feed].append(Stream(store).versions_in(*batch, 0, INT64_MAX));
      position = batch->position;
    }
    return changes;
  }

  /// Returns false when the shop stays another server's. One that has moved in needs no word from its old
  /// server, which may be down, unless that has imported it again since.
  bool claim(const std::string& id, const SiteDatabase::Shop* before, bool has_moved_in,
             SiteDatabase& target) {
    const SiteDatabase::Shop& shop = own_.at(id);
    if (before != nullptr && before->server != server_ &&
        (!has_moved_in || before->confirmed_at > shop.confirmed_at) &&
        (!before->is_released || shop.is_released || shop.usable_offers == 0)) {
      if (!shop.is_released && shop.usable_offers > 0) {
        refused_.push_back(fmt::format("{} (which is on the server {})", id, printable(before->server)));
      }
      return false;
    }
    if (before == nullptr || *before != shop) {
      target.put_shop(id, shop, before);
    }
    return true;
  }

  /// The database may have a shop under our name that is not known here. After a backup was restored it goes,
  /// as it has here. A new installation leaves it online until it imports the shop, or until `remove`.
  /// A shop that has moved out stays online, and only a server that has moved it in may take it.
  void let_go_of_unknown_shops(Store& store, const SiteDatabase::State& state, SiteDatabase& target) const {
    const bool is_same_installation = state.installation == Stream(store).installation();
    for (const auto& [id, before] : state.shops) {
      if (before.server != server_ || own_.contains(id)) {
        continue;
      }
      const bool is_left_out = !filter_.feeds.empty() && !filter_.feeds.contains(id);
      const FeedState feed = store.feeds().state_of(id);
      const bool is_released = !has_shop_(id) && !feed.has_moved_out();
      if (is_left_out ||
          (!feed.has_moved_out() &&
           (feed.paused || (!before.is_released && !before.is_left_over && is_same_installation)))) {
        target.delete_shop(id);
      } else if (SiteDatabase::Shop shop = before;
                 before.is_released != is_released || !before.is_left_over) {
        shop.is_released = is_released;
        shop.is_left_over = true;
        target.put_shop(id, shop, &before);
      }
    }
  }

  SinkOptions options_;
  StreamFilter filter_;
  HasShop has_shop_;
  std::string server_;
  std::unique_ptr<SiteDatabase> target_;
  Shops own_;  ///< As they were last sent.
  std::vector<std::string> refused_;
  bool has_stale_summaries_ = false;
  std::chrono::steady_clock::time_point synced_at_;
  std::chrono::steady_clock::time_point looked_at_;
};

}  // namespace

std::unique_ptr<Sink> make_database_sink(const SinkOptions& options, HasShop has_shop) {
  return std::make_unique<DatabaseSink>(options, std::move(has_shop));
}

}  // namespace pricefeed
