#pragma once

#include <vector>

#include "guard/guards.hpp"
#include "import/change.hpp"
#include "import/delta.hpp"
#include "import/ledger.hpp"
#include "import/open_doubts.hpp"
#include "import/opened_feed.hpp"
#include "import/options.hpp"
#include "import/stager.hpp"
#include "match/catalog_changes.hpp"

namespace pricefeed {

/// The words of changed offers, for a shop whose matches depend on them.
class Articles {
 public:
  /// Returns its number, from 1.
  std::uint32_t add(const Offer& offer) {
    const auto keep = [&](std::string_view text) { return texts_.add(text.substr(0, UINT16_MAX)); };
    entries_.push_back({keep(offer.brand), keep(offer.title), keep(offer.mpn)});
    return static_cast<std::uint32_t>(entries_.size());
  }

  Article at(std::uint32_t number, MatchKeys keys) const {
    const auto text = [&](std::size_t which) { return std::string(texts_[entries_[number - 1].at(which)]); };
    return {text(0), text(1), text(2), keys};
  }

 private:
  LargeArray<std::array<TextPool::Ref, 3>> entries_;
  TextPool texts_;
};

/// How a file differs from what is stored. The new versions are staged, and all else is here.
struct Diff {
  Ledger ledger;
  LargeArray<Change> changes{};      ///< In the order of their ids.
  CatalogChanges catalog_changes{};  ///< For the catalogue.
  Articles articles{};
  AcceptedFile file{};
  BatchId batch = 0;
  std::optional<Time> stamp{};  ///< The sender's.
  Counts counts{};
  Evidence evidence{};
  std::vector<Warning> warnings{};
  OpenDoubts doubts{};
  Gaps gaps{};                               ///< Of the whole shop, afterwards.
  std::vector<std::string> source_fields{};  ///< Sorted.
  Hash digest = 0;                           ///< Of the changes, in any order.

  /// The shop had stopped pushing, so this push replaces all its offers.
  bool starts_afresh = false;

  Time withheld_until = never;  ///< When the first withheld sale ends, and its offer is due back.
};

/// Reads the file to its end. Throws a Refusal when it is broken. `releases_prices` withholds none that
/// was not withheld before.
Diff diff_feed(Store& store, const FeedState& state, OpenedFeed& feed, const ShopSettings& shop,
               const ImportOptions& options, Time now, bool releases_prices);

/// For the records that were pushed, and no others. Throws a Refusal when they cannot be read.
Diff diff_delta(Store& store, const FeedState& state, Delta& delta, const ShopSettings& shop,
                const ImportOptions& options, Time now);

/// From what is stored back to how it was after that run, whose versions are all kept.
Diff diff_to_run(Store& store, const FeedState& state, RunId run, const ShopSettings& shop, Time now);

}  // namespace pricefeed
