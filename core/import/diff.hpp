#pragma once

#include <cstdint>
#include <vector>

#include "catalog/title_ranker.hpp"
#include "guard/guards.hpp"
#include "guard/market_policy.hpp"
#include "import/head_table.hpp"
#include "import/open_doubts.hpp"
#include "match/catalog_changes.hpp"
#include "memory/large_array.hpp"
#include "store/head_stager.hpp"
#include "store/version_stager.hpp"

namespace pricefeed {

/// A record that has a new version: added, changed or removed.
struct Change {
  HeadTable::Slot slot;
  std::uint32_t serial;  ///< Its place in the diff's `articles` and `prices`.
  MatchKeys keys;
  std::uint64_t sort_key = 0;  ///< Eight bytes of its id, so that sorting seldom has to look the id up.
};

inline void count_fate(Counts& counts, HeadTable::Fate fate) {
  counts.added += fate == HeadTable::Fate::added ? 1 : 0;
  counts.changed += fate == HeadTable::Fate::changed ? 1 : 0;
  counts.removed += fate == HeadTable::Fate::removed ? 1 : 0;
}

/// The words and prices of changed offers, for a shop whose matches depend on them.
class Articles {
 public:
  bool empty() const { return entries_.empty(); }

  void add(const Offer& offer, Time now) {
    const auto keep = [&](std::string_view text) { return texts_.add(text.substr(0, UINT16_MAX)); };
    entries_.push_back({keep(offer.brand), keep(offer.title), keep(offer.mpn),
                        basis_of(offer.currency, offer.condition), price_at(offer, now)});
  }

  TitleQuery at(std::uint32_t number, FeedKey feed, MatchKeys keys) const {
    const auto text = [&](TextPool::Ref ref) { return std::string(texts_[ref]); };
    const Entry& entry = entries_[number];
    return {feed, {text(entry.brand), text(entry.title), text(entry.mpn), keys}, entry.basis, entry.price};
  }

 private:
  struct Entry {
    TextPool::Ref brand;
    TextPool::Ref title;
    TextPool::Ref mpn;
    PriceBasis basis;
    Money price;
  };

  LargeArray<Entry> entries_;
  TextPool texts_;
};

/// What the other shops' prices are asked about an offer that has a new version.
struct PriceChange {
  Asking asking{};
  Money before{};               ///< The price that it was online at, on the same basis; else 0.
  Prices fresh = Prices::both;  ///< Those that it was not online with.
  Prices held = Prices::none;   ///< Those that the market withheld in its last version.
  bool is_renamed = false;      ///< It may have another product than before.
  bool is_jump = false;
};

/// How a delivery differs from what is stored. The new versions are staged, and all else is here.
struct Diff {
  HeadTable heads;
  LargeArray<Change> changes{};      ///< In the order of their ids.
  CatalogChanges catalog_changes{};  ///< Only for the catalogue.
  Articles articles{};
  LargeArray<PriceChange> prices{};  ///< Empty on a site that has no other shops to compare with.
  BatchId batch = 0;
  std::optional<StagedHeads> staged_heads{};
  std::optional<Time> stamp{};  ///< The time that a sender gave.
  Hash digest = 0;              ///< Of the changes, in any order.

  Counts counts{};
  Evidence evidence{};
  std::vector<Warning> warnings{};
  std::string part{};  ///< The file, page or sheet that is being read, for the warnings.
  Gaps gaps{};         ///< Of the whole shop, afterwards.

  AcceptedFile file{""};
  std::vector<std::string> source_fields{};  ///< Sorted. Only a file has them.
  OpenDoubts doubts{};

  /// In a rollback: the current versions from after its run that have the values of then, and so stay.
  std::vector<VersionId> kept_later_versions{};

  /// The shop had stopped pushing, so this push replaces all its offers.
  bool starts_afresh = false;

  Time valid_until = never;  ///< When an offer next starts or ends, or is due back after a withheld sale.
};

}  // namespace pricefeed
