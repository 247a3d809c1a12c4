#pragma once

#include <memory>

#include "rules/match/brand_aliases.hpp"
#include "rules/match/title_index.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// The stored catalogue, ready to be searched by title.
struct CatalogTitles {
  Hash stamp = 0;
  BrandAliases aliases;
  TitleIndex index{};
  bool has_gtins = false;
};

/// A title for each GTIN that shops carry and the catalogue lacks, under the key of a feed that has it.
struct MissingTitles {
  Position position = 0;  ///< It knows the offers as they were then.
  std::chrono::steady_clock::time_point made_at = std::chrono::steady_clock::now();
  TitleIndex index{};
};

/// All that is in memory for matching by title. It takes seconds per million titles to make, so a process
/// keeps the last one. Threads may share it.
struct SiteTitles {
  /// On a large site the missing articles change with nearly every import, so they may be some minutes old.
  enum class Age : std::uint8_t { recent, current };

  /// Call it within a transaction.
  static SiteTitles of(Store& store, Age age = Age::recent);

  /// The products that were grouped by title are not among those of `of`, since which offers are on them
  /// would then depend on which came first. The review suggests them all the same.
  static SiteTitles of_grouped(Store& store);

  static bool is_small(Store& store);

  /// True if the indexes are cached, or the site is small.
  static bool are_at_hand(Store& store);

  /// Gives the memory back.
  static void forget();

  std::shared_ptr<const CatalogTitles> catalog;
  std::shared_ptr<const MissingTitles> missing;
};

/// Differs when the same titles could match differently, because of the program or the brands' names.
Hash titles_stamp(Store& store);

}  // namespace pricefeed
