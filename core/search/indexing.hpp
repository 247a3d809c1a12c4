#pragma once

#include <stop_token>
#include <string>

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

/// Brings the index a step nearer to the database and the kept files. Returns whether more is to do.
bool extend_search_index(Store& store, const Settings& settings, const std::stop_token& stop);

}  // namespace pricefeed
