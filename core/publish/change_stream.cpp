#include "publish/change_stream.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text/hex.hpp"
#include "base/text/text.hpp"
#include "store/records/stream.hpp"

namespace pricefeed {
namespace {

constexpr std::int64_t rows_per_query = 256;

/// A reader of one feed has that feed's positions, by which a cursor from another database can be told.
std::optional<FeedKey> only_feed(Store& store, const StreamFilter& filter) {
  return filter.feeds.size() == 1 ? std::optional(store.feeds().state_of(*filter.feeds.begin()).key)
                                  : std::nullopt;
}

std::int64_t scope_of(const StreamFilter& filter) {
  Hash hash = 0;
  for (const std::string& feed : filter.feeds) {
    hash = hash_of(feed, hash);
  }
  return static_cast<std::int64_t>(hash >> 40);
}

class PageReader {
 public:
  PageReader(Store& store, const StreamFilter& filter, const Cursor& cursor, Time now)
      : store_(store),
        filter_(filter),
        feed_(only_feed(store, filter)),
        view_(store, now),
        page_{.cursor = cursor} {}

  ChangePage read() && {
    check_cursor();
    if (cursor_.in_snapshot) {
      cursor_.in_snapshot = !read_snapshot();
      page_.more = cursor_.in_snapshot || Stream(store_).last_position(feed_) > cursor_.position;
    } else {
      page_.more = !read_commits();
    }
    return std::move(page_);
  }

 private:
  bool wants(const std::string& feed) const { return filter_.feeds.empty() || filter_.feeds.contains(feed); }
  bool is_full() const { return page_.changes.size() >= filter_.limit || bytes_ >= std::size_t{16} << 20; }

  void add(RecordVersion version) {
    bytes_ += version.payload.size();
    page_.changes.push_back(std::move(version));
  }

  void check_cursor() const {
    if (cursor_.scope != scope_of(filter_)) {
      throw StaleCursor("The cursor belongs to another feed.");
    }
    if (cursor_.epoch == Stream(store_).epoch() &&
        std::ranges::any_of(Stream(store_).pruned_after(cursor_.settled()),
                            [&](const std::string& feed) { return wants(feed); })) {
      throw StaleCursor("The cursor is from before the kept history.");
    }
    if (cursor_.epoch != Stream(store_).epoch() ||
        (feed_ && !Stream(store_).has_position(*feed_, std::max(cursor_.start, cursor_.position)))) {
      throw StaleCursor("The cursor is from before a restored backup, or from another database.");
    }
  }

  std::vector<std::string> next_ids() const {
    if (!filter_.ids) {
      return store_.records().ids_after(cursor_.snapshot_feed, cursor_.snapshot_id, rows_per_query);
    }
    return {filter_.ids->upper_bound(cursor_.snapshot_id), filter_.ids->end()};
  }

  /// Each `read_` function returns false when the page is full before it is through.
  bool read_snapshot() {
    for (const FeedKey feed : feed_ ? std::vector{*feed_} : store_.feeds().keys_from(cursor_.snapshot_feed)) {
      if (std::exchange(cursor_.snapshot_feed, feed) != feed) {
        cursor_.snapshot_id.clear();
      }
      for (auto ids = next_ids(); feed != 0 && wants(view_.feed(feed).name) && !ids.empty();
           ids = next_ids()) {
        for (std::string& id : ids) {
          if (is_full()) {
            return false;
          }
          if (auto version = view_.newest(feed, id)) {
            add(std::move(*version));
          }
          cursor_.snapshot_id = std::move(id);
        }
      }
    }
    cursor_.snapshot_id.clear();
    return true;
  }

  bool read_commits() {
    while (const auto batch = Stream(store_).batch_from(
               feed_, cursor_.position + (cursor_.version == Cursor::past_all ? 1 : 0))) {
      if (is_full()) {
        return false;
      }
      if (std::exchange(cursor_.position, batch->position) != batch->position) {
        cursor_.version = 0;
      }
      const bool is_wanted = wants(view_.feed(batch->feed).name) &&
                             (batch->position > cursor_.start || batch->stamp >= cursor_.from);
      if (is_wanted && !read_batch(*batch)) {
        return false;
      }
      cursor_.version = Cursor::past_all;
    }
    // Pruning may have taken the last batches away.
    cursor_.position = Stream(store_).last_position(feed_);
    cursor_.version = Cursor::past_all;
    return true;
  }

  bool read_batch(const StreamBatch& batch) {
    for (std::vector<VersionId> ids;
         !(ids = Stream(store_).versions_in(batch, cursor_.version, rows_per_query)).empty();) {
      for (const VersionId id : ids) {
        if (is_full()) {
          return false;
        }
        cursor_.version = id;
        if (store_.records().load(id, version_) &&
            (!filter_.ids || filter_.ids->contains(version_.offer.id))) {
          consider(batch);
        }
      }
    }
    return true;
  }

  /// What has been replaced can be left out, since its successor is yet to come.
  void consider(const StreamBatch& batch) {
    const auto head = store_.records().head(batch.feed, version_.offer.id);
    if (!head || (head->version != version_.id && (batch.is_touch || !filter_.every_version))) {
      return;
    }
    if (shown_.insert(version_.id).second) {
      add(view_.show(batch.feed, version_, *head, batch.stamp));
    }
  }

  Store& store_;
  const StreamFilter& filter_;
  std::optional<FeedKey> feed_;
  RecordView view_;
  ChangePage page_;
  Cursor& cursor_ = page_.cursor;
  std::size_t bytes_ = 0;
  std::set<VersionId> shown_;
  Version version_;
};

}  // namespace

std::string Cursor::str() const {
  return fmt::format("{}.{}.{}.{}.{}.{}.{:d}.{}.x{}", epoch, scope, start, from.time_since_epoch().count(),
                     position, version == past_all ? 0 : version + 1, in_snapshot, snapshot_feed,
                     to_hex(snapshot_id));
}

std::optional<Cursor> Cursor::parse(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ".");
  std::vector<std::int64_t> numbers;
  for (const std::string_view part : parts) {
    if (const auto number = parse_integer(part); number >= 0 && number < past_all) {
      numbers.push_back(*number);
    }
  }
  const auto id =
      parts.size() == 9 && parts.back().starts_with('x') ? from_hex(parts.back().substr(1)) : std::nullopt;
  if (!id || numbers.size() != 8) {
    return std::nullopt;
  }
  return Cursor{.epoch = numbers[0],
                .scope = numbers[1],
                .start = numbers[2],
                .from = Time(Seconds(numbers[3])),
                .position = numbers[4],
                .version = numbers[5] == 0 ? past_all : numbers[5] - 1,
                .in_snapshot = numbers[6] != 0,
                .snapshot_feed = numbers[7],
                .snapshot_id = *id};
}

Cursor open_stream(Store& store, const StreamFilter& filter, std::optional<Time> from) {
  const Position last = Stream(store).last_position(only_feed(store, filter));
  return {.epoch = Stream(store).epoch(),
          .scope = scope_of(filter),
          .start = last,
          .from = from.value_or(Time{}),
          .position = from ? 0 : last,
          .in_snapshot = !from};
}

ChangePage read_stream(Store& store, const StreamFilter& filter, const Cursor& cursor, const Clock& clock) {
  const Transaction snapshot = store.snapshot();
  // The clock is read within the snapshot, so that it is not behind a sale's end that has been announced
  // there.
  Stream(store).epoch();
  return PageReader(store, filter, cursor, clock()).read();
}

void stream_what_is_due(Store& store) {
  if (Stream(store).is_anything_due()) {
    Transaction transaction = store.write(Store::Durability::full);
    Stream(store).touch_what_is_due();
    transaction.commit();
  }
}

}  // namespace pricefeed
