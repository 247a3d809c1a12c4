#include "publish/sinks/database_sink.hpp"

#include <algorithm>
#include <set>

#include "publish/sinks/feed_copier.hpp"
#include "store/catalog/made_products.hpp"
#include "store/records/stream.hpp"
#include "text/wording.hpp"

namespace pricefeed {

namespace {

using namespace std::chrono_literals;
using Shops = std::map<std::string, SiteDatabase::Shop>;

class DatabaseSink final : public Sink {
 public:
  DatabaseSink(SinkOptions options, HasShop has_shop, Connect connect)
      : options_(std::move(options)),
        filter_{.feeds = {options_.feeds.begin(), options_.feeds.end()}},
        has_shop_(std::move(has_shop)),
        connect_(connect) {
    if (!filter_.feeds.empty()) {
      filter_.feeds.insert({std::string(catalog_id), ""});
    }  // With two names, positions are those of the whole stream.
  }

  Cursor advance(Store& store, const std::optional<Cursor>& /*cursor*/,
                 const std::stop_token& stop) override {
    server_ =
        options_.server.empty() ? fmt::format("{:012x}", Stream(store).installation()) : options_.server;
    auto target = target_ ? std::move(target_) : open(store, stop);  // It is kept only if all goes well.
    SiteDatabase::State state = target->begin();
    Cursor reached = copy(store, *target, state);
    target->commit(reached.str(), Stream(store).installation());
    is_untidy_ = target->tidy();
    target_ = std::move(target);
    synced_at_ = std::chrono::steady_clock::now();
    return reached;
  }

  /// A confirmation is not on the stream. Nor is what happens over there: a restart, or a shop that is
  /// released.
  bool is_due(Store& store) override {
    const auto now = std::chrono::steady_clock::now();
    if (is_untidy_ || now - synced_at_ >= (refused_.empty() ? 10s : 1s)) {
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
                                  "here, delete its settings file there. If that server is gone for good, "
                                  "run CALL release_shops_of('NAME') in the schema",
                                  listed(refused_));
  }

 private:
  std::unique_ptr<SiteDatabase> open(Store& store, const std::stop_token& stop) const {
    auto target = connect_(options_, server_, stop);
    // The epoch tells this installation from one that was restored from its backup.
    target->adopt_former_names(Stream(store).installation(), Cursor::start_in(Stream(store).epoch()));
    return target;
  }

  bool wants(const FeedState& feed) const {
    return !feed.is_free && feed.confirmed_at && (filter_.feeds.empty() || filter_.feeds.contains(feed.name));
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
      if (!wants(feed) || (feed.name != catalog_id && !claim(feed.name, before, target))) {
        continue;
      }
      if (!from || (feed.name != catalog_id &&
                    (before == nullptr || before->server != server_ || before->is_left_over))) {
        if (feed.name != catalog_id) {
          target.clear_shop(feed.name, before);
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

  /// Returns false when the shop stays another server's.
  bool claim(const std::string& id, const SiteDatabase::Shop* before, SiteDatabase& target) {
    const SiteDatabase::Shop& shop = own_.at(id);
    if (before != nullptr && before->server != server_ &&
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
  void let_go_of_unknown_shops(Store& store, const SiteDatabase::State& state, SiteDatabase& target) const {
    const bool is_same_installation = state.installation == Stream(store).installation();
    for (const auto& [id, before] : state.shops) {
      if (before.server != server_ || own_.contains(id)) {
        continue;
      }
      const bool is_left_out = !filter_.feeds.empty() && !filter_.feeds.contains(id);
      if (is_left_out || (!before.is_released && !before.is_left_over && is_same_installation) ||
          store.feeds().state_of(id).paused) {
        target.delete_shop(id);
      } else if (SiteDatabase::Shop shop = before;
                 before.is_released == has_shop_(id) || !before.is_left_over) {
        shop.is_released = !has_shop_(id);
        shop.is_left_over = true;
        target.put_shop(id, shop, &before);
      }
    }
  }

  SinkOptions options_;
  StreamFilter filter_;
  HasShop has_shop_;
  Connect connect_;
  std::string server_;
  std::unique_ptr<SiteDatabase> target_;
  Shops own_;  ///< As they were last sent.
  std::vector<std::string> refused_;
  bool is_untidy_ = false;
  std::chrono::steady_clock::time_point synced_at_;
  std::chrono::steady_clock::time_point looked_at_;
};

}  // namespace

std::unique_ptr<Sink> make_database_sink(const SinkOptions& options, HasShop has_shop, Connect connect) {
  return std::make_unique<DatabaseSink>(options, std::move(has_shop), connect);
}

}  // namespace pricefeed
