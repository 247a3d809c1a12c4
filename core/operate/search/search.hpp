#pragma once

#include <stop_token>

#include "operate/search/terms.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// An offer or a product that fits a search.
struct Hit {
  std::string shop;
  std::string id;  ///< Empty for a record that is skipped for having none.
  std::string title;
  std::string_view by;        ///< As in Probe.
  std::string unstored_as{};  ///< As in UnstoredRecord, if a kept file has more of it than the database.
};

struct SearchRequest {
  std::string text;
  std::string shop{};  ///< Empty for all shops. Products are searched as the shop `catalog`.
  std::size_t offset = 0;
  std::size_t limit = 20;
  WordFit fit = WordFit::by_start;
  /// What the index lacks is read from the database and the kept files. A quick search does so only for
  /// little.
  bool is_quick = false;
  std::stop_token stop{};
};

struct SearchResult {
  std::vector<Hit> hits;
  bool has_more = false;
  bool is_partial = false;  ///< It was quick, and has left out much that the index lacks.
};

/// Finds records by their id, GTIN, link or words, whether or not they are online. An exact id comes first.
SearchResult search(Store& store, const Settings& settings, const SearchRequest& request);

}  // namespace pricefeed
