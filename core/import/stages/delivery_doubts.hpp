#pragma once

#include "feed/doubt/doubts.hpp"
#include "import/stages/mapping_pipeline.hpp"
#include "import/stages/opened_feed.hpp"

namespace pricefeed {

/// What earlier imports have shown of a feed. A supplement and a new shop have nothing here.
struct FeedHistory {
  std::vector<std::string> fields{};  ///< Of the last accepted file, sorted.
  std::set<std::string> judged{};     ///< As in ReadFeed.
};

/// All the records as one feed, with what stands outside those of its first part.
ReadFeed whole_of(const OpenedFeed& feed, const FeedPass& pass, const FeedHistory& history, Time now);

/// The doubts about a delivery as a whole, and those that any of its files, pages or sheets would raise
/// alone. Throws a Refusal if the parts state different currencies, or differ on VAT.
std::vector<Doubt> doubts_about_delivery(const OpenedFeed& feed, const FeedPass& pass,
                                         const FeedHistory& history, Time now);

}  // namespace pricefeed
