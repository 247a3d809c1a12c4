#include "operate/inspect/verify.hpp"

#include <fmt/core.h>

#include "base/os/interrupted.hpp"
#include "base/text/wording.hpp"
#include "feed/unpack/feed_file.hpp"
#include "import/stages/job.hpp"
#include "import/stages/rereading.hpp"
#include "store/maintenance.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {
namespace {

/// Returns the number of records. SQLite has no checksums, so it does not notice a changed value. The digest
/// in each head does.
std::int64_t read_back(Store& store, const FeedState& feed, const std::stop_token& stop) {
  Counts counts;
  Version version;
  store.records().for_each_head(feed.key, [&](const Head& head) {
    throw_if_stopped(stop);
    const bool is_intact = store.records().load(head.version, version) && version.offer.id == head.id &&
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
    throw DatabaseFault::damaged(fmt::format("{} should have {} with {} matched, and has {} with {}",
                                             feed.name, counted(feed.offers, "record"), grouped(feed.matched),
                                             grouped(counts.offers), grouped(counts.matched)));
  }
  return counts.offers;
}

void compare_with_kept_file(Store& store, const ShopPointer& shop, const FeedState& feed,
                            const std::stop_token& stop, Verification& result) {
  std::string_view obstacle = shop ? obstacle_to_rereading(store, feed) : "it has no valid settings";
  if (obstacle.empty() && feed.accepted->fingerprint != fingerprint_of(store, *shop)) {
    obstacle =
        "its settings or the program have changed since its last accepted import; the next import mends "
        "that";
  }
  if (!obstacle.empty()) {
    result.not_compared.push_back(fmt::format("{}, because {}", feed.name, obstacle));
    return;
  }
  ++result.compared;
  const File file = store.folder().open_kept(feed.name, feed.accepted->checksum).value();
  const std::string difference =
      checksum_of(file, stop) != feed.accepted->checksum
          ? "that file is damaged"
          : reread_accepted_file(store, *shop, feed, system_now(), stop).first_difference;
  if (!difference.empty()) {
    result.findings.push_back(make_reason(
        Code::offers_differ, fmt::format("The offers of {} differ from its kept feed: {}. {}", feed.name,
                                         difference, info_of(Code::offers_differ).fix)));
  }
}

}  // namespace

Verification verify(const Settings& settings, const std::stop_token& stop) {
  Verification result;
  try {
    Store store(settings.site.state_dir, Store::Access::read);
    Maintenance(store).check_all(stop);
    for (const FeedKey key : store.feeds().keys_from(0)) {
      const Transaction snapshot = store.snapshot();
      const FeedState feed = store.feeds().at(key);
      result.records += read_back(store, feed, stop);
      if (feed.accepted && feed.offers > 0 && !feed.accepted->was_pushed()) {
        compare_with_kept_file(store, settings.find(feed.name), feed, stop, result);
      }
    }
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
