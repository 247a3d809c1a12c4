#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "store/feeds/feeds.hpp"
#include "store/queries.hpp"

namespace pricefeed {

struct StoredRecord {
  Head head;
  Version version;  ///< The current one, which may be a removal.

  std::optional<OfflineReason> offline_reason(const FeedState& feed, Time now) const {
    return head.offline_reason(Terms::of(version.offer), feed.expires_at(), now);
  }
};

struct WithheldOffers {
  std::int64_t count = 0;
  Time newest{};  ///< When the last of them was withheld.
};

/// Reads the records of all feeds: their heads and their versions.
class Records : Queries {
 public:
  using Queries::Queries;
  using VisitHead = std::function<void(const Head&)>;

  std::optional<Head> head(FeedKey feed, std::string_view id);
  Head head(RecordNumber record);
  /// These two read one page each, where `head` reads three. The number may be that of a staged record.
  std::optional<RecordNumber> number_of(FeedKey feed, std::string_view id);
  std::string id_of(RecordNumber record);
  std::optional<StoredRecord> current(FeedKey feed, std::string_view id);

  /// The current version's values, unless the record is absent or removed.
  std::optional<Offer> live(FeedKey feed, std::string_view id);

  /// Visits a feed's heads in the order of their ids.
  void for_each_head(FeedKey feed, const VisitHead& visit);

  /// Visits at most so many heads of that record's feed, from its number on.
  void for_each_from(RecordNumber first, std::size_t most, const VisitHead& visit);

  /// These two are for millions of records, and go by their numbers. A standing comes without its span and
  /// trial.
  void scan_standings(FeedKey feed, const std::function<void(const Standing&)>& visit);
  void scan_ids(FeedKey feed, const std::function<void(RecordNumber, std::string_view)>& visit);

  /// Visits the feed's offers that are withheld, blocked or lingering, in the order of their ids.
  void for_each_odd(FeedKey feed, const VisitHead& visit);

  /// Visits the feed's live offers that are kept off their GTIN's page, in the order of their ids.
  void for_each_misfit(FeedKey feed, const VisitHead& visit);

  /// These two visit the offers of all shops, removed ones too. An offer whose product has its part number is
  /// found only by that product.
  void for_each_with_key(MatchKey key, const VisitHead& visit);
  void for_each_on_product(std::string_view product, const VisitHead& visit, std::int64_t most = INT64_MAX);

  /// Visits the feed's offers whose newest span comes from a later run than that.
  void for_each_placed_after(FeedKey feed, RunId run, const VisitHead& visit);

  /// The number of the feed's last record, or the number before its first.
  RecordNumber last_number(FeedKey feed);

  std::vector<std::string> ids_after(FeedKey feed, std::string_view id, std::int64_t most);

  /// The ids of the live records, in their order.
  std::vector<std::string> live_ids(FeedKey feed, std::int64_t offset, std::int64_t most);

  /// The live records that have the GTIN, or else those that had it when they were removed.
  std::vector<std::string> ids_with_gtin(FeedKey feed, MatchKey gtin);

  /// How many of the feed's records keep an earlier price, since theirs cannot be read.
  std::int64_t count_lingering(FeedKey feed);

  /// How many of the feed's usable offers are withheld by their own last price.
  std::int64_t count_absurd(FeedKey feed);
  WithheldOffers withheld_offers(FeedKey feed);

  /// The newest of them is the last whose price or product has changed.
  WithheldOffers misfit_offers(FeedKey feed);

  /// Reads into `version`, whose texts keep their memory. False when that version has been pruned.
  bool load(VersionId id, Version& version);

  /// Like `load`, but leaves the shared texts and the content as they are.
  bool load_without_texts(VersionId id, Version& version);

  /// The head's current version without its texts, or for a removed record the version before that.
  Version last_live_version(const Standing& head);

  /// The GTIN of that version, or else of the last one before it that had one; 0 if there is none.
  MatchKey last_gtin(VersionId version);

  Commit commit_of(VersionId version);

  /// The feed's versions from the returned one on were committed after that run.
  VersionId first_after(FeedKey feed, RunId run);

  VersionId first_after_position(FeedKey feed, Position position);

  /// The position of the last commit that gave the feed new versions; 0 if there is none.
  Position last_position(std::string_view feed);

  /// Visits the live records, with no more than their titles, codes and contents.
  void for_each_current(FeedKey feed, const std::function<void(const Offer&)>& visit);
};

}  // namespace pricefeed
