#include "operate/verify.hpp"

#include <fmt/core.h>

#include "fetch/feed_file.hpp"
#include "import/ledger.hpp"
#include "import/logbook.hpp"
#include "import/opened_feed.hpp"
#include "model/wording.hpp"
#include "store/feed_folder.hpp"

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
    store_.integrity().check_all(stop_);
    for (const FeedKey key : store_.feeds().keys_from(0)) {
      const Transaction snapshot = store_.snapshot();
      const FeedState feed = store_.feeds().at(key);
      read_back(feed);
      if (feed.accepted && feed.offers > 0 && feed.accepted->checksum != AcceptedFile::pushed) {
        compare_with_kept_file(feed);
      }
    }
  }

 private:
  void stop_if_asked() const {
    if (stop_.stop_requested()) {
      throw Interrupted();
    }
  }

  /// SQLite has no checksums, so it does not notice a changed value. The digest in each head does.
  void read_back(const FeedState& feed) {
    Counts counts;
    Version version;
    store_.heads().for_each(feed.key, [&](const Head& head) {
      stop_if_asked();
      const bool is_intact = store_.versions().load(head.version, version) && version.offer.id == head.id &&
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
    const auto file = FeedFolder::open_kept(store_.folder(), feed.name, feed.accepted->checksum);
    const char* obstacle = !file   ? "its kept feed is gone, as after a restore"
                           : !shop ? "it has no valid settings"
                           : feed.accepted->fingerprint != fingerprint_of(store_, *shop)
                               ? "it was rolled back, or its settings or the program have changed, since its "
                                 "last accepted import; the next import mends that"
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

  /// Empty when there is none.
  std::string first_difference(const FeedState& feed, const ShopSettings& shop, const File& file) {
    Ledger ledger(store_, feed, Ledger::Extent::whole);
    OpenedFeed opened(file, feed.accepted->charset, shop, store_);
    while (const Record* record = opened.reader().next()) {
      stop_if_asked();
      const Mapped& mapped = opened.mapper().map(*record);
      const auto slot = ledger.find(mapped.offer.id);
      if (mapped.status != Mapped::Status::usable || (slot && ledger[*slot].is_claimed())) {
        continue;
      }
      if (!slot || ledger[*slot].stored != Ledger::Stored::online ||
          ledger[*slot].digest != digest_of(mapped.offer)) {
        return fmt::format("{} at line {} is not stored as it stands there", printable(mapped.offer.id),
                           record->line);
      }
      ledger[*slot].fate = Ledger::Fate::same;
    }
    for (Ledger::Slot slot = 0; slot < ledger.size(); ++slot) {
      if (ledger[slot].stored == Ledger::Stored::online && !ledger[slot].is_claimed()) {
        return fmt::format("{} is stored, and the file does not have it", printable(ledger.id(slot)));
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
    store.integrity().check_if_small();
  } catch (const DatabaseFault& fault) {
    return {fault.reason()};
  }
  return read_findings(store.folder());
}

}  // namespace pricefeed
