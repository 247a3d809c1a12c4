#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/memory/hash.hpp"
#include "base/net/fetch_options.hpp"
#include "model/offer.hpp"
#include "model/report.hpp"
#include "rules/guard/options.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// The last delivery that was accepted.
struct AcceptedFile {
  std::string checksum;  ///< Empty when the records were pushed.
  std::string charset{};
  std::int64_t size = 0;
  bool ended_mid_line = false;

  /// The fingerprint of the settings under which the file gave the stored offers; 0 if it did not give them.
  Hash fingerprint = 0;
  Hash reading = 0;  ///< Stands for all that decided how its bytes became offers.

  std::string date{};  ///< As in Bundle.

  bool was_pushed() const { return checksum.empty(); }
};

/// How many of a feed's records lack what a site needs to show or sell them.
struct Gaps {
  std::int64_t without_title = 0;
  std::int64_t without_link = 0;
  std::int64_t sold_out = 0;
  std::int64_t without_gtin = 0;
  std::int64_t without_shipping = 0;

  /// Counts a record in or out, unless it is null.
  void count(const Offer* record, int step) {
    if (record != nullptr) {
      without_title += record->title.empty() ? step : 0;
      without_link += record->url.empty() ? step : 0;
      sold_out += is_sold_out(*record) ? step : 0;
      without_gtin += record->gtin.empty() ? step : 0;
      without_shipping += record->shipping ? 0 : step;
    }
  }
};

struct FeedState {
  FeedKey key = 0;
  std::string name;
  std::int64_t offers = 0;
  std::int64_t matched = 0;
  Gaps gaps;

  std::optional<AcceptedFile> accepted;
  std::optional<Time> confirmed_at;  ///< When the shop last delivered what is online.
  std::optional<Time> changed_at;    ///< When an offer last differed.
  Seconds expire_after{0};
  std::optional<RunId> last_run;
  std::int64_t failures = 0;   ///< In a row.
  std::int64_t successes = 0;  ///< In a row.
  bool paused = false;
  std::optional<Time> snoozed_until;
  std::optional<Time> polled_at;  ///< When the daemon last asked, and for how long it was told to stay away.
  Seconds retry_after{0};
  std::optional<Time> read_whole_at;
  std::chrono::milliseconds silent_for{0};  ///< How long the daemon has waited in vain for its next push.

  bool is_free = false;  ///< It holds free-form JSON, and is no shop.
  bool streamed_as_expired = false;

  MarketLimits implausible;
  std::optional<Time> told_of_withheld_at;
  std::string display_name;
  Time history_from{};              ///< Versions that were replaced by then may have been pruned.
  std::optional<Time> known_since;  ///< Its first commit.
  Position moved =
      0;  ///< Where in the change stream it moved in from another installation, or -1 once it has moved out.

  bool has_moved_out() const { return moved < 0; }
  Time expires_at() const {
    return confirmed_at && name != catalog_id ? *confirmed_at + expire_after : never;
  }

  /// What to store as `expire_after` when the setting is that. A change must not move the expiry within the
  /// past.
  Seconds lasting_for(Seconds setting, Time now) const {
    return confirmed_at && *confirmed_at + setting < now && name != catalog_id
               ? std::min(expire_after, now - *confirmed_at)
               : setting;
  }
};

/// What was decided about a feed's newest file, and what that depended on.
struct Verdict {
  std::string checksum;
  std::string charset;
  Validators validators;
  Hash fingerprint = 0;
  std::int64_t generation = 0;
  Time valid_until = never;
  Report report{};  ///< Of the last run that fetched this file.
};

/// The most offers that a feed had in some period, and when it stopped having them.
struct PeakOffers {
  std::int64_t offers = 0;
  Time until = never;
};

/// The topics of the doubts that do not hold a feed.
struct KnownDoubts {
  std::set<std::string> settled;   ///< By an approval.
  std::set<std::string> standing;  ///< The shop is online with these, and they are alerts.

  std::set<std::string> judged_fields;  ///< The unread fields and switches' values that have been judged.
  std::set<std::string> read_by;  ///< The one build of the program that has read the last accepted file.

  bool operator==(const KnownDoubts&) const = default;

  /// Stands for all doubts of a shop that went online before it was ever judged.
  static constexpr const char* unjudged = "*";
};

/// Counters by which a commit notices that another came first.
struct Generations {
  std::int64_t commits = 0;
  std::int64_t catalog = 0;
};

class Feeds : Queries {
 public:
  using Queries::Queries;

  std::optional<FeedState> find(std::string_view name);
  FeedState at(FeedKey feed);

  /// A feed that is not stored yet has the state of one without records or runs, and a key that no row has.
  FeedState state_of(std::string_view name);
  FeedState catalog() { return state_of(catalog_id); }

  /// The shops and the catalogue.
  std::vector<FeedState> all(bool with_free = false);
  std::vector<FeedKey> keys_from(FeedKey first);
  std::set<std::string> paused();

  /// Stores the feed unless it is there already.
  FeedState create(std::string_view name, bool is_free = false);

  /// Notes what the feed's records now come from. `changed_at` is set if any of them has changed.
  void accept(FeedKey feed, const AcceptedFile& file, Gaps gaps, std::optional<Time> changed_at);

  /// Notes that the shop stood by what is online at that time.
  void confirm(FeedKey feed, Time time);

  /// `set_paused` and `snooze` return whether the value is new.
  bool set_paused(FeedKey feed, bool is_paused);
  bool snooze(FeedKey feed, Time until);

  /// Pauses a shop, and keeps its changes from the site's own database until it is resumed.
  void set_moved_out(FeedKey feed);

  /// Stores the settings that count while the feed is not being imported.
  void store_settings(FeedKey feed, std::string_view display_name, Seconds expire_after,
                      MarketLimits implausible, Time now);

  void note_told_of_withheld(FeedKey feed, Time time);

  std::int64_t count_shops();

  /// Counts time in which no push came, unless the feed has been confirmed since `confirmed_at`.
  void add_silence(FeedKey feed, Time confirmed_at, std::chrono::milliseconds span);

  /// Makes a shop of a feed of free-form records, if they are all deleted.
  void reclaim(FeedKey feed);

  std::optional<Verdict> verdict(FeedKey feed);
  void save_verdict(FeedKey feed, const Verdict& verdict);
  void clear_verdict(FeedKey feed);

  /// The next import judges its file again, and a held one can still be approved.
  void expire_verdict(FeedKey feed);

  /// The sorted names of the fields in the feed's last accepted file.
  std::vector<std::string> source_fields(FeedKey feed);
  void save_source_fields(FeedKey feed, const std::vector<std::string>& names);

  KnownDoubts doubts(FeedKey feed);
  void save_doubts(FeedKey feed, const KnownDoubts& known);

  /// The currencies of the feed's first offers.
  std::vector<std::string> currencies(FeedKey feed);

  PeakOffers high_since(FeedKey feed, Time since);
  void add_high(FeedKey feed, PeakOffers high);
  void forget_highs(FeedKey feed, Time up_to);

  /// The shops whose heads have changed since the site's `commits` had that number.
  std::vector<FeedKey> shops_changed_after(std::int64_t commits);

  /// The offers of all shops, and how many of them are matched.
  Counts site_counts();

  Generations generations();
};

}  // namespace pricefeed
