#include "publish/record_view.hpp"

#include <algorithm>

#include "base/json/json_writer.hpp"
#include "model/offer_columns.hpp"
#include "rules/match/keys.hpp"
#include "store/records/backdated.hpp"
#include "store/records/timeline.hpp"

namespace pricefeed {

std::string to_json(const RecordVersion& version) {
  JsonObject object;
  object.text("feed_id", version.feed).text("prod_id", version.id).number("version", version.number);
  object.number("timestamp", version.stamp.time_since_epoch().count())
      .flag("deleted", version.payload.empty());
  if (!version.offline.empty()) {
    object.text("offline", version.offline);
  }
  if (const auto& sale = version.sale) {
    const auto seconds = [](std::optional<Time> time) {
      return time ? std::optional(time->time_since_epoch().count()) : std::nullopt;
    };
    object.raw("sale", JsonObject()
                           .text("price", to_string(sale->price))
                           .number("start", seconds(sale->start))
                           .number("end", seconds(sale->end))
                           .str());
  }
  return object.raw("payload", version.payload.empty() ? "null" : version.payload).str();
}

const FeedState& RecordView::feed(FeedKey key) {
  const auto known = feeds_.find(key);
  return known != feeds_.end() ? known->second : feeds_[key] = store_.feeds().at(key);
}

RecordVersion RecordView::show_at(Time time, FeedKey key, const Version& version, const Head& head,
                                  Time stamp) {
  const FeedState& state = feed(key);
  RecordVersion shown{state.name, version.offer.id, version.number, stamp};
  // A replaced version has only its own reasons to be offline.
  const bool is_current = version.id == head.version;
  const Standing standing = is_current
                                ? Standing(head)
                                : Standing{.digest = version.deleted ? std::nullopt : std::optional<Hash>(0),
                                           .offline = Offline::of(version.hold, false),
                                           .lingers_until = {}};
  const Terms terms = Terms::of(version.offer);
  if (const auto reason =
          standing.offline_reason(terms, is_current && state.streamed_as_expired ? Time{} : never, time)) {
    shown.offline = reason == OfflineReason::removed ? "" : name_of(*reason);
  } else if (state.is_free) {
    shown.payload = version.offer.extra;
  } else {
    // Only the current match is stored, and it says nothing of a version that was another article.
    const bool is_matched =
        !head.product.empty() && (is_current || keys_of_offer(version.offer) == head.keys);
    shown.payload = payload_of(
        {state.name, as_published(version.offer, time), is_matched ? head.product : "",
         std::string(is_matched ? name_of(head.match) : ""),
         Timeline(store_, state, now_)
             .open(head.span)
             .prior_price(terms.at(time),
                          is_current ? now_ : std::max(time, store_.records().commit_of(version.id).time))});
  }

  return shown;
}

RecordVersion RecordView::show(FeedKey key, const Version& version, const Head& head, Time stamp) {
  return show_at(version.id == head.version ? now_ : stamp, key, version, head, stamp);
}

std::optional<RecordVersion> RecordView::newest(FeedKey key, const std::string& id) {
  const auto record = store_.records().current(key, id);
  return record ? std::optional(show(key, record->version, record->head,
                                     store_.records().commit_of(record->version.id).stamp))
                : std::nullopt;
}

void RecordView::for_each_version(FeedKey key, const std::string& id,
                                  const std::function<void(RecordVersion, bool is_late)>& visit) {
  const auto head = store_.records().head(key, id);
  Version version;
  for (VersionId next = head ? head->version : 0; store_.records().load(next, version);
       next = version.previous) {
    const Time stamp = store_.records().commit_of(next).stamp;
    RecordVersion shown = show_at(stamp, key, version, *head, stamp);
    shown.sale = shown.payload.empty() || any(version.hold.prices()) ? std::nullopt : version.offer.sale;
    visit(std::move(shown), false);
  }
  Backdated(store_).for_each(key, id, [&](const LateVersion& late) {
    visit({feed(key).name, id, late.number, late.stamp, late.payload}, true);
  });
}

std::optional<RecordVersion> RecordView::numbered(FeedKey key, const std::string& id, std::int64_t number) {
  std::optional<RecordVersion> found = newest(key, id);
  if (found && found->number == number) {
    return found;
  }
  found.reset();
  for_each_version(key, id, [&](RecordVersion version, bool /*is_late*/) {
    if (version.number == number) {
      found = std::move(version);
    }
  });
  return found;
}

std::optional<std::deque<RecordVersion>> RecordView::history(FeedKey key, const std::string& id,
                                                             std::size_t most_bytes) {
  std::deque<RecordVersion> versions;
  std::size_t bytes = 0;
  bool has_current = false;
  for_each_version(key, id, [&](RecordVersion version, bool is_late) {
    has_current = has_current || !is_late;
    if ((bytes += version.payload.size() + sizeof version) > most_bytes) {
      return;
    }
    // A late one goes before the current one in any case, which may have been sent again since its own time.
    const auto is_later = [&](const RecordVersion& one) { return one.stamp > version.stamp; };
    const auto place = is_late
                           ? std::find_if(versions.begin(), versions.end() - (has_current ? 1 : 0), is_later)
                           : versions.begin();
    versions.insert(place, std::move(version));
  });
  return bytes <= most_bytes ? std::optional(std::move(versions)) : std::nullopt;
}

}  // namespace pricefeed
