#include "inspect/verify.hpp"

#include <fmt/core.h>

#include "import/job.hpp"
#include "import/rereading.hpp"
#include "os/interrupted.hpp"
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
                             Offline::of(version.hold, head.offline.is_blocked()) == head.offline &&
                             (version.deleted ? !head.digest : head.digest == digest_of(version.offer));
      if (!is_intact) {
        throw DatabaseFault::damaged(
            fmt::format("the record {} of {} is not as it was written", head.id, feed.name));
      }
      if (head.digest && !head.lingers_until) {
        ++counts.offers;
        counts.matched += head.product.empty() ? 0 : 1;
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
    std::string_view obstacle = shop ? obstacle_to_rereading(store_, feed) : "it has no valid settings";
    if (obstacle.empty() && feed.accepted->fingerprint != fingerprint_of(store_, *shop)) {
      obstacle =
          "its settings or the program have changed since its last accepted import; the next import mends "
          "that";
    }
    if (!obstacle.empty()) {
      result_.not_compared.push_back(fmt::format("{}, because {}", feed.name, obstacle));
      return;
    }
    ++result_.compared;
    const File file = store_.folder().open_kept(feed.name, feed.accepted->checksum).value();
    const std::string difference =
        checksum_of(file, stop_) != feed.accepted->checksum
            ? "that file is damaged"
            : reread_accepted_file(store_, *shop, feed, system_now(), stop_).first_difference;
    if (!difference.empty()) {
      result_.findings.push_back(make_reason(
          Code::offers_differ, fmt::format("The offers of {} differ from its kept feed: {}. {}", feed.name,
                                           difference, info_of(Code::offers_differ).fix)));
    }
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
