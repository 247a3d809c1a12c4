#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "model/offer.hpp"
#include "model/report.hpp"
#include "store/keys.hpp"

namespace pricefeed {

/// A record as it was from one import until the next that changed it.
struct Version {
  VersionId id = 0;
  VersionId previous = 0;
  std::int64_t number = 1;
  bool deleted = false;
  std::optional<PriceHold> hold;
  Offer offer;  ///< Only its id, if it is deleted.

  bool is_withheld_at(Time time) const { return hold && (!hold->is_for_sale || is_on_sale(offer, time)); }
};

struct Commit {
  RunId run = 0;  ///< A feed of free-form records has none.
  Time time;
  Time stamp;             ///< The sender's time, or else the same.
  Position position = 0;  ///< The store gives it one.
};

/// Versions are appended in batches, which no reader sees until heads point into them.
class Versions {
 public:
  explicit Versions(Database& database) : database_(database) {}

  /// With room for that many versions.
  Batch open_batch(FeedKey feed, std::int64_t most);
  void append(std::span<const Version> versions);

  /// Gives the batch its place in the order of commits.
  void commit_batch(BatchId batch, const Commit& commit);

  Commit commit_of(VersionId version);

  /// The feed's versions from this one on were committed after that run.
  VersionId first_after(FeedKey feed, RunId run);

  /// Of the feed's last commit; 0 if there is none.
  std::int64_t last_position(std::string_view feed);

  /// One that a held or killed import has left.
  std::optional<Batch> staged_batch(FeedKey feed);

  /// Removes a part, small enough for a short transaction, and at last the batch itself.
  void discard_some_of(const Batch& batch);

  /// Reads into `version`, whose texts keep their memory. False when it has been pruned.
  bool load(VersionId id, Version& version);

  /// Of the live records, with no more than their titles and codes.
  void for_each_current(FeedKey feed, const std::function<void(const Offer&)>& visit);

  /// The first of those that have all the words somewhere in them.
  std::vector<Offer> search(FeedKey feed, std::string_view words, std::int64_t most);

 private:
  Database& database_;
};

}  // namespace pricefeed
