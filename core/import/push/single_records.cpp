#include "import/push/single_records.hpp"

#include <map>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "import/push/free_records.hpp"
#include "model/offer_columns.hpp"
#include "model/request_error.hpp"
#include "store/records/backdated.hpp"

namespace pricefeed {
namespace {

/// Stands for a value's keys, at all depths.
Hash shape_of(const Json& value) {
  Hash shape = 0;
  for (const Json& item : value.items) {
    shape = hash_of(item.key, shape + shape_of(item));
  }
  return shape;
}

/// One record, while no other push to its feed is under way.
class PushedRecord {
 public:
  PushedRecord(Store& store, const Settings& settings, const RecordName& name, const ImportOptions& options)
      : store_(store),
        options_(options),
        name_(name),
        shop_(push_target(store, settings, name.feed)),
        turn_(store.folder(), name.feed, options.stop, FeedLock::Kind::turn) {
    if (shop_) {
      assign_clean(name_.id, name.id);
    }
  }

  PushResult upsert(const Json& payload, std::optional<Time> stamp) {
    if (shop_ && !payload.is(Json::Kind::object)) {
      throw Refusal(Code::field_missing, "The payload of an offer or a product is a JSON object.");
    }
    if (stamp && *stamp < last_stamp(current())) {
      return add_late(payload, *stamp);
    }
    const auto before = current();
    const Report report = write(&payload, stamp.value_or(next_stamp()));
    PushResult pushed = result_of(before, report);
    if (report.counts.skipped > 0 && pushed.status != "deleted") {
      refuse(report);
    }
    return pushed;
  }

  PushResult remove() {
    const auto before = current();
    return result_of(before, write(nullptr, next_stamp()));
  }

  void upsert_together(std::span<Upsert> upserts, std::optional<Time> stamp) {
    const Time time = stamp.value_or(options_.clock());
    // A record's mapping follows from its keys, so only records with the same keys share an import.
    std::map<Hash, std::vector<Member>> groups;
    for (Upsert& upsert : upserts) {
      name_.id = upsert.id;
      const auto before = current();
      if (last_stamp(before) <= time && (!shop_ || upsert.payload->is(Json::Kind::object))) {
        groups[shop_ ? shape_of(*upsert.payload) : 0].push_back({&upsert, before});
      }
    }
    for (const auto& [shape, members] : groups) {
      write_together(members, time);
    }
  }

 private:
  struct Member {
    Upsert* upsert;
    std::optional<Version> before;
  };

  /// When some have a fault, it tries each half.
  void write_together(std::span<const Member> members, Time stamp) {
    const std::int64_t faults = members.size() < 2 ? 1
                                : shop_            ? import_together(members, stamp)
                                                   : store_together(members, stamp);
    if (faults == 0) {
      for (const auto& [upsert, before] : members) {
        name_.id = upsert->id;
        upsert->result = result_of(before, {});
      }
    } else if (4 * faults < std::ssize(members)) {
      write_together(members.first(members.size() / 2), stamp);
      write_together(members.subspan(members.size() / 2), stamp);
    }
  }

  /// Both return the number of faults, and store nothing unless that is 0.
  std::int64_t store_together(std::span<const Member> members, Time stamp) {
    FreeRecords records(store_, name_.feed, std::ssize(members), options_);
    for (const Member& member : members) {
      records.put(member.upsert->id, member.upsert->payload->str());
    }
    records.commit(stamp);
    return 0;
  }

  std::int64_t import_together(std::span<const Member> members, Time stamp) {
    Delta delta(store_.folder().of_feed(name_.feed));
    for (const Member& member : members) {
      delta.add(member.upsert->id, member.upsert->payload->str());
    }
    delta.stamp = stamp;
    delta.is_of_single_calls = true;
    std::int64_t faults = std::ssize(members);
    const auto is_clean = [&](const Report& report) {
      if (is_accepted(report.outcome) && delta.fault.empty()) {
        faults = report.counts.filtered + (delta.needed_other_rows ? 1 : 0);
        for (const Warning& warning : report.warnings) {
          faults += warning.count;
        }
      }
      return faults == 0;
    };
    try {
      const Report report =
          run_import(store_, *shop_, {.start = from::Push{&delta}, .may_commit = is_clean}, options_);
      return is_accepted(report.outcome) ? faults : std::ssize(members);
    } catch (const Refusal&) {
      return std::ssize(members);
    }
  }

  FeedKey key() const { return key_ != 0 ? key_ : key_ = store_.feeds().state_of(name_.feed).key; }

  std::optional<Version> current() const {
    const auto record = store_.records().current(key(), name_.id);
    return record ? std::optional(record->version) : std::nullopt;
  }

  /// When the record, whose current version this is, was last sent, changed or not.
  Time last_stamp(const std::optional<Version>& version) const {
    const Time now = options_.clock();
    const Commit commit = version ? store_.records().commit_of(version->id) : Commit{};
    return std::max(RecordTimes{commit.stamp, commit.time}.as_of(now),
                    Backdated(store_).last_reassertion(key(), name_.id).as_of(now));
  }

  /// A call without a timestamp is the newest, also after one from a clock that is ahead.
  Time next_stamp() const {
    const Time now = options_.clock();
    const Time last = last_stamp(current());
    return last > now ? last + Seconds(1) : now;
  }

  Report write(const Json* payload, std::optional<Time> stamp) {
    if (shop_) {
      return import(payload, stamp, options_);
    }
    FreeRecords records(store_, name_.feed, 1, options_);
    payload != nullptr ? records.put(name_.id, payload->str()) : records.remove(name_.id);
    return {.shop = name_.feed, .counts = records.commit(stamp)};
  }

  Report import(const Json* payload, std::optional<Time> stamp, const ImportOptions& options) {
    Delta delta(store_.folder().of_feed(name_.feed));
    payload != nullptr ? delta.add(name_.id, payload->str()) : delta.remove(name_.id);
    delta.stamp = stamp;
    return run_import(store_, *shop_, {from::Push{&delta}}, options);
  }

  /// It goes by this record's versions, since the report may count others too.
  PushResult result_of(const std::optional<Version>& before, const Report& report) const {
    const auto after = current();
    return {!after || (before && before->id == after->id) ? "unchanged"
            : after->deleted                              ? "deleted"
            : !before || before->deleted                  ? "created"
                                                          : "updated",
            after ? std::optional(after->number) : std::nullopt, true, report.warnings};
  }

  [[noreturn]] static void refuse(const Report& report) {
    for (const Warning& warning : report.warnings) {
      if (warning.code == Code::no_id || warning.code == Code::no_price || warning.code == Code::bad_price) {
        throw Refusal(warning.code,
                      fmt::format("{} {}", info_of(warning.code).meaning, info_of(warning.code).fix));
      }
    }
    throw Refusal(Code::bad_value, "The shop's mapping makes no offer of this payload.");
  }

  std::string json_of(const Offer& offer, Time time) const {
    return shop_ ? payload_of({name_.feed, as_published(offer, time), "", ""}) : offer.extra;
  }

  std::string mapped(const Json& payload, Time stamp) {
    std::string json;
    ImportOptions preview = options_;
    preview.dry_run = true;
    preview.observe = [&](const Offer& offer) { json = json_of(offer, stamp); };
    const Report report = import(&payload, stamp, preview);
    return json.empty() ? (refuse(report), "") : json;
  }

  /// Stores a back-dated record, unless the history already says the same of that moment.
  PushResult add_late(const Json& payload, Time stamp) {
    const std::string json = shop_ ? mapped(payload, stamp) : payload.str();
    const FeedLock lock(store_.folder(), name_.feed, options_.stop);
    Transaction transaction = store_.write(Store::Durability::full);
    std::optional<LateVersion> then;
    const auto consider = [&](const LateVersion& known) {
      if (known.stamp <= stamp &&
          (!then || std::pair(known.stamp, known.number) > std::pair(then->stamp, then->number))) {
        then = known;
      }
    };
    Backdated(store_).for_each(key(), name_.id, consider);
    const Version newest = current().value_or(Version{.number = 0});
    Version past;
    for (VersionId id = newest.id; store_.records().load(id, past); id = past.previous) {
      consider({past.number, store_.records().commit_of(id).stamp,
                past.deleted ? "" : json_of(past.offer, stamp)});
    }
    if (then && then->payload == json) {
      return {"unchanged", then->number, then->number == newest.number};
    }
    const LateVersion late{Backdated(store_).next_number(key(), name_.id, newest.number), stamp, json};
    Backdated(store_).add(key(), name_.id, late, options_.clock());
    transaction.commit();
    return {"updated", late.number, false};
  }

  Store& store_;
  const ImportOptions& options_;
  RecordName name_;
  ShopPointer shop_;
  FeedLock turn_;
  mutable FeedKey key_ = 0;
};

}  // namespace

ShopPointer push_target(Store& store, const Settings& settings, const std::string& feed) {
  const auto stored = store.feeds().find(feed);
  ShopPointer shop = feed == catalog_id && !settings.catalog ? bare_catalog(settings) : settings.find(feed);
  const std::string name = printable(feed);
  if (!shop && (settings.invalid.contains(feed) || (stored && !stored->is_free))) {
    throw RequestError("{} is a shop whose settings file is wrong or gone, so it takes no records.", name);
  }
  if (std::error_code unknown; !shop && feed.find('/') == std::string::npos &&
                               std::filesystem::exists(settings.shops_folder() / (feed + ".toml"), unknown)) {
    throw RequestError("{} is a shop that the daemon has yet to load. Reload it.", name);
  }
  if (shop && !shop->is_pushed) {
    throw RequestError(
        "{} has a url, and its next import would undo a push. For pushing, its settings need "
        "push = true instead.",
        name);
  }
  if (shop && stored && stored->paused) {
    throw RequestError("{} is paused, and takes no records until the site's operator resumes it.", name);
  }
  return shop;
}

RecordName as_stored(Store& store, RecordName name) {
  if (const auto feed = store.feeds().find(name.feed); feed && !feed->is_free) {
    assign_clean(name.id, std::string(name.id));
  }
  return name;
}

PushResult upsert_record(Store& store, const Settings& settings, const RecordName& name, const Json& payload,
                         std::optional<Time> stamp, const ImportOptions& options) {
  return PushedRecord(store, settings, name, options).upsert(payload, stamp);
}

PushResult delete_record(Store& store, const Settings& settings, const RecordName& name,
                         const ImportOptions& options) {
  return PushedRecord(store, settings, name, options).remove();
}

void upsert_together(Store& store, const Settings& settings, const std::string& feed,
                     std::span<Upsert> upserts, std::optional<Time> stamp, const ImportOptions& options) {
  PushedRecord(store, settings, {feed, ""}, options).upsert_together(upserts, stamp);
}

}  // namespace pricefeed
