#include "inspect/verify.hpp"

#include <fmt/core.h>

#include "import/head_table.hpp"
#include "import/job.hpp"
#include "import/opened_feed.hpp"
#include "import/seller_ids.hpp"
#include "import/supplements.hpp"
#include "store/maintenance.hpp"
#include "store/state_folder.hpp"
#include "text/wording.hpp"
#include "unpack/feed_file.hpp"

namespace pricefeed {
namespace {

class Verifier {
 public:
  Verifier(const Settings& settings, const std::stop_token& stop, Verification& result)
      : settings_(settings),
        store_(settings.site.state_dir, Store::Access::read),
        stop_(stop),
        result_(result) {}

  void run() {
    Maintenance(store_).check_all(stop_);
    for (const FeedKey key : store_.feeds().keys_from(0)) {
      const Transaction snapshot = store_.snapshot();
      const FeedState feed = store_.feeds().at(key);
      read_back(feed);
      if (feed.accepted && feed.offers > 0 && !feed.accepted->was_pushed()) {
        compare_with_kept_file(feed);
      }
    }
  }

 private:
  /// SQLite has no checksums, so it does not notice a changed value. The digest in each head does.
  void read_back(const FeedState& feed) {
    Counts counts;
    Version version;
    store_.records().for_each_head(feed.key, [&](const Head& head) {
      throw_if_stopped(stop_);
      const bool is_intact = store_.records().load(head.version, version) && version.offer.id == head.id &&
                             version.hold.has_value() == head.withheld &&
                             (version.deleted ? !head.digest : head.digest == digest_of(version.offer));
      if (!is_intact) {
        throw DatabaseFault::damaged(
            fmt::format("the record {} of {} is not as it was written", head.id, feed.name));
      }
      if (head.digest && !head.lingers_until) {
        ++counts.offers;
        counts.matched += head.match.found() ? 1 : 0;
      }
    });
    if (!feed.is_free && (counts.offers != feed.offers || counts.matched != feed.matched)) {
      throw DatabaseFault::damaged(fmt::format(
          "{} should have {} with {} matched, and has {} with {}", feed.name, counted(feed.offers, "record"),
          grouped(feed.matched), grouped(counts.offers), grouped(counts.matched)));
    }
    result_.records += counts.offers;
  }

  void compare_with_kept_file(const FeedState& feed) {
    const ShopPointer shop = settings_.find(feed.name);
    const auto file = store_.folder().open_kept(feed.name, feed.accepted->checksum);
    const char* obstacle = !file   ? "its kept feed is gone, as after a restore"
                           : !shop ? "it has no valid settings"
                           : feed.accepted->fingerprint != fingerprint_of(store_, *shop)
                               ? "it was rolled back, or its settings or the program have changed, since its "
                                 "last accepted import; the next import mends that"
                           : has_unapplied_supplement(store_, feed.key)
                               ? "a supplement has changed since its last accepted import"
                               : nullptr;
    if (obstacle != nullptr) {
      result_.not_compared.push_back(fmt::format("{}, because {}", feed.name, obstacle));
      return;
    }
    ++result_.compared;
    const std::string difference = checksum_of(*file, stop_) != feed.accepted->checksum
                                       ? "that file is damaged"
                                       : first_difference(feed, *shop, *file);
    if (!difference.empty()) {
      result_.findings.push_back(make_reason(
          Code::offers_differ, fmt::format("The offers of {} differ from its kept feed: {}. {}", feed.name,
                                           difference, info_of(Code::offers_differ).fix)));
    }
  }

  /// Describes the first offer that differs from the file. Empty when none does.
  std::string first_difference(const FeedState& feed, const ShopSettings& shop, const File& file) {
    HeadTable heads(store_, feed.key, Extent::whole);
    const OpenedFeed opened(file, feed.accepted->charset, shop, store_,
                            overlays_for(store_, shop, feed.accepted->checksum));
    Reader reader = opened.reader();
    Mapper mapper = opened.mapper();
    while (const Record* record = reader.next()) {
      throw_if_stopped(stop_);
      const Mapped& mapped = mapper.map(*record);
      const auto slot = heads.find(stored_id_of(mapped.offer, heads));
      if (mapped.status != Mapped::Status::usable || (slot && heads[*slot].is_claimed())) {
        continue;
      }
      if (!slot || heads[*slot].stored != Presence::usable ||
          heads[*slot].digest != digest_of(mapped.offer)) {
        return fmt::format("{} at {} is not stored as it stands there", printable(mapped.offer.id),
                           line_in_words(record->line, opened.content().name_of_part(reader.part())));
      }
      heads[*slot].fate = HeadTable::Fate::same;
    }
    for (HeadTable::Slot slot = 0; slot < heads.size(); ++slot) {
      if (heads[slot].stored == Presence::usable && !heads[slot].is_claimed() && !heads[slot].is_made) {
        return fmt::format("{} is stored, and the file does not have it", printable(heads.id(slot)));
      }
    }
    return "";
  }

  const Settings& settings_;
  Store store_;
  const std::stop_token& stop_;
  Verification& result_;
};

}  // namespace

Verification verify(const Settings& settings, const std::stop_token& stop) {
  Verification result;
  try {
    Verifier(settings, stop, result).run();
  } catch (const DatabaseFault& fault) {
    if (fault.code != Code::database_damaged) {
      throw;
    }
    result.findings = {fault.reason()};
  }
  write_findings(settings.site.state_dir, result.findings);
  return result;
}

std::vector<Reason> database_troubles(Store& store) {
  try {
    Maintenance(store).check_if_small();
  } catch (const DatabaseFault& fault) {
    return {fault.reason()};
  }
  return read_findings(store.folder().path());
}

}  // namespace pricefeed
