#pragma once

#include <algorithm>
#include <deque>
#include <functional>

#include "import/stages/chunk_mapper.hpp"
#include "import/stages/import.hpp"

namespace pricefeed {

/// What one pass over a feed has learnt beside its records.
struct FeedPass {
  Survey survey;
  std::vector<PartEnding> endings{};  ///< Of each file, page or sheet.
  std::deque<Survey> part_surveys{};  ///< Of each part's prices, if the feed has several parts.
  std::vector<std::string> names{};   ///< Of the fields in the records that were parsed, sorted.
  bool passed_over_any = false;

  bool ended_mid_line() const { return std::ranges::any_of(endings, &PartEnding::is_mid_line); }
};

/// Takes the records of a feed in their order, on the thread that started the pass.
struct RecordTaker {
  std::function<void(std::span<const MappedBatch::Entry>)> take_known = [](auto) {};

  /// Returns false to end the pass before this record.
  std::function<bool(MappedRecord&)> take_mapped = [](auto&) { return true; };

  /// Is told which file, page or sheet the following records are from.
  std::function<void(std::size_t)> enter_part = [](auto) {};
};

/// Splits, parses and maps a feed, a large one on several threads. Throws a Refusal for its first fault.
FeedPass map_feed(const OpenedFeed& feed, const KnownRecords& known, const RecordTaker& taker,
                  const ImportOptions& options);

}  // namespace pricefeed
