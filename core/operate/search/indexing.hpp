#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "settings/settings.hpp"
#include "store/search/findable_records.hpp"
#include "store/search/search_index.hpp"

namespace pricefeed {

// What the search and the writer of its index agree on.

/// Differs for a restored backup, and for other terms.
Hash index_stamp(Store& store);

/// The term that all entries of a feed have.
std::string feed_term(FeedKey feed);

/// The versions that an index at that cursor lacks.
std::vector<VersionRange> versions_after(Store& store, SearchIndex::Cursor cursor);

/// The kept files of a shop, where they may have records that the database lacks.
class UnstoredFiles {
 public:
  /// Those of all shops that have any.
  static std::vector<UnstoredFiles> all(Store& store, const Settings& settings);

  FeedKey feed() const { return feed_; }
  /// Differs when the files could give other records. It is never 0.
  Hash stamp() const { return stamp_; }
  /// The bytes that `for_each` reads.
  std::int64_t size(Store& store) const;
  /// Visits those records, with the offer as far as it could be read. A record may come twice.
  void for_each(Store& store, const std::stop_token& stop,
                const std::function<void(const UnstoredRecord&, const Offer&)>& visit) const;

 private:
  struct Kept {
    std::string checksum;
    std::string charset;
    Outcome outcome;
  };

  UnstoredFiles(Store& store, const FeedState& feed, ShopPointer shop);

  FeedKey feed_;
  ShopPointer shop_;
  std::vector<Kept> files_;
  Hash stamp_;
};

/// Brings the index a step nearer to the database and the kept files. Returns whether more is to do.
bool extend_search_index(Store& store, const Settings& settings, const std::stop_token& stop);

}  // namespace pricefeed
