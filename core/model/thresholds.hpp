#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace pricefeed {

/// What one shop's commit brings about, the next shop of the round may undo. Until it has lasted this long,
/// no later decision rests on it.
inline constexpr std::chrono::hours settling_time{1};

/// Sizes at which work is cut into parts or takes a quicker way. None of them changes a result.
namespace threshold {

// Work that would keep the writers' lock for seconds is done in transactions of this size, a fifth of a
// second each.
inline constexpr std::size_t new_records_per_transaction = 50'000;
inline constexpr std::size_t offers_banded_per_transaction = 25'000;
inline constexpr std::size_t markets_per_transaction = 500;
inline constexpr std::size_t summaries_per_transaction = 5000;
inline constexpr std::size_t variants_per_transaction = 5000;
inline constexpr std::size_t verdicts_per_transaction = 10'000;
inline constexpr std::size_t review_rows_per_transaction = 4000;
inline constexpr std::int64_t pruned_per_transaction = 10'000;

/// That is 64 MiB. A page that changes again and again before a checkpoint is moved only once.
inline constexpr int wal_pages_per_checkpoint = 4000;
/// A commit of more offers leaves their price bands to such transactions, which have to read the offers
/// again.
inline constexpr std::size_t offers_banded_in_commit = 200'000;
/// Each commit of grown products looks at all the shops, so these are few and large.
inline constexpr std::size_t grown_keys_per_commit = 50'000;

/// The search's index is written in transactions of so many versions, between which other work gets its turn.
inline constexpr std::int64_t indexed_per_transaction = 100'000;

/// The indexes of so many new offers fit in the processor's cache. On a large site a shelf holds more.
inline constexpr std::int64_t records_per_shelf = 100'000;

// A look-up by index costs as much as scanning so many rows. Past that share, everything is scanned.
inline constexpr std::int64_t product_keys_per_lookup = 6;
inline constexpr std::int64_t ids_per_lookup = 16;
inline constexpr std::int64_t heads_per_lookup_on_all_shelves = 100;

/// Each thread that ranks titles opens a connection, which pays from so many offers on.
inline constexpr std::size_t titles_worth_threads = 500;

/// Up to so many titles, all are grouped anew when one changes. That takes under a second.
inline constexpr std::size_t titles_grouped_whole = 20'000;

/// So many new words concern nearly every offer, so all offers are ranked again without asking.
inline constexpr std::size_t most_news_keys = 200'000;

// Up to these sizes, the indexes of titles and the review are brought up to date while someone waits.
inline constexpr std::int64_t small_catalog = 50'000;
inline constexpr std::int64_t small_site = 200'000;
inline constexpr std::int64_t few_unmatched = 2000;

}  // namespace threshold

}  // namespace pricefeed
