#pragma once

#include "import/catalog/catalog_impact.hpp"
#include "import/place/place.hpp"
#include "import/stages/diff.hpp"
#include "import/stages/job.hpp"

namespace pricefeed {

/// A delivery that has been compared with the store, and what the guards make of it.
struct Comparison {
  FeedState before;
  std::int64_t shown_before = 0;  ///< The offers that were not withheld.
  PeakOffers day_high{};
  Diff diff{};

  // The results of `judge`.
  std::optional<std::int64_t> generation{};  ///< Of the catalogue that it went by.
  Findings findings{};
  PlacingRules rules{};
  std::int64_t matched_before = 0;
  std::string titles_note{};  ///< In a dry run: what a change of `by_title` would do.
  CatalogImpact impact{};
  std::vector<Reason> objections{};
};

/// What an import has come to before its commit.
struct PreparedImport {
  /// The report is complete unless there is a comparison, which has yet to be judged.
  Report report{};
  std::optional<Comparison> comparison{};

  /// A file that is new, and is to be kept.
  std::optional<FeedFile> file{};

  /// What is to be remembered about the file, new or not. The commit adds the report.
  std::optional<Verdict> verdict{};

  /// When the shop last stood by these records, if that is news.
  std::optional<Time> confirmed_at{};
};

/// Gets the records from the request's source, and reads, maps and diffs them. It changes nothing that is
/// published. A file that is broken gives a report, and any other trouble an exception.
PreparedImport prepare(ImportJob& job);

/// Places the comparison's offers, asks the guards, and writes the report.
void judge(const ImportJob& job, PreparedImport& import);

/// Whether no commit since `judge` has changed what it rests on.
bool is_judged(const ImportJob& job, const PreparedImport& import);

/// Records the run and its verdict, and publishes what is accepted, all in one transaction.
void commit(const ImportJob& job, PreparedImport& import);

// Each reads a source's records to their end and compares them with the store, under the feed's lock.

/// Throws a Refusal when the file is broken.
Comparison compare_file(const ImportJob& job, const Download& download);

/// Compares only the records that were pushed. `confirms` is set if any of them was of use.
Comparison compare_push(const ImportJob& job, Delta& delta, bool& confirms);

Comparison compare_past_run(const ImportJob& job, RunId run);

/// The part of `judge` that places a shop's offers, and adds to the findings what that shows. `confirms` is
/// set if the commit will confirm the shop.
void place_and_weigh(const ImportJob& job, Comparison& comparison, bool confirms);

}  // namespace pricefeed
