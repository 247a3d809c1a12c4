#pragma once

#include <array>
#include <functional>
#include <string>
#include <unordered_map>

#include "model/report.hpp"
#include "model/version.hpp"

namespace pricefeed {

/// Counts the offers to which something happens, and keeps the first as an example.
struct Tally {
  std::int64_t count = 0;
  std::string example{};

  /// `describe` is called only for the first.
  template <class Describe>
  void add(const Describe& describe) {
    if (count++ == 0) {
      example = describe();
    }
  }

  void add_id(std::string_view id) {
    add([&] { return printable(id, 60); });
  }
};

/// The VAT rates that a change of price is compared with, in tenths of a percent.
inline constexpr std::array vat_rates{50,  55,  60,  70,  77,  80,  81,  90,  100, 120, 130, 160,
                                      170, 180, 190, 200, 210, 220, 230, 240, 250, 255, 270};

/// What an import would do.
struct Evidence {
  std::int64_t size = 0;
  bool last_record_differs = false;  ///< From the stored one, of the records so far.
  /// Set if the file, or one of its parts, ends within a line, and that last record differs from the stored
  /// one. It has the part's name, if that has one.
  std::optional<std::string> cut_off_part{};
  std::string outdated_file{};  ///< The file's name, if it is older than the last accepted one.
  Extent extent = Extent::whole;
  std::int64_t delta_size = 0;  ///< The number of records in a delta.
  std::int64_t offers = 0;
  std::int64_t shown = 0;  ///< Of the offers, those that their own last price does not withhold.

  Tally unreadable_records{};  ///< Those whose price cannot be read, stored or not.

  // The offers for which the last accepted file gives another price or id, now that a new release reads it.
  Tally reread_prices{};
  Tally reread_ids{};

  // The offers that were online, and go offline or lose their price.
  Tally vanished{};
  Tally unreadable{};
  Tally withheld{};
  Tally implausible{};

  Tally tripled{};
  Tally fallen{};  ///< To a third or less.
  Tally other_currency{};
  std::array<Tally, vat_rates.size()> gained_vat{};
  std::array<Tally, vat_rates.size()> lost_vat{};

  // Against the other shops' prices. The last is counted only when the first two could hold the feed.
  Tally under_market{};
  Tally over_market{};
  std::int64_t comparable = 0;

  /// For a new shop whose comparable prices are nearly all below the others' by about a VAT rate: those of a
  /// sample.
  Tally under_by_vat{};
  std::int64_t sampled = 0;

  std::int64_t fields_lost = 0;  ///< The offers that lose any of the following.
  Tally title_lost{};
  Tally link_lost{};
  Tally shipping_lost{};
  Tally other_host{};
  Tally sold_out{};

  Tally newly_unmatched{};  ///< New and unmatched, or among `matches_lost`.
  Tally matches_lost{};

  /// Offers that get the same new link.
  struct SharedLink {
    Tally offers;
    Hash first_old_link = 0;
    bool had_several = false;
  };
  std::unordered_map<std::string, SharedLink> new_links{};

  /// Counts an offer's change of price, and returns whether it is a jump. `is_return` says whether the offer
  /// was online at its new price lately. It is slow, and is asked only when that matters.
  bool weigh_prices(const Version& before, const Offer& after, Time now,
                    const std::function<bool()>& is_return);

  /// Counts what else an offer's change does.
  void weigh_fields(const Offer& before, const Offer& after);

  /// No ratio says anything about a delta this small.
  bool is_slight() const { return extent == Extent::delta && delta_size < 10; }
};

bool loses_field(const Offer& before, const Offer& after);

}  // namespace pricefeed
