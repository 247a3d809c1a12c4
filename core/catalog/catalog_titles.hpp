#pragma once

#include <memory>

#include "match/title_index.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// The stored catalogue, ready to be searched by title.
struct CatalogTitles {
  Hash stamp = 0;
  BrandAliases aliases;
  TitleIndex index{};
};

/// Differs when titles could match differently. It is never 0.
Hash titles_stamp(Store& store);

/// Call it within a transaction. The index takes seconds per million products, so a process keeps the last
/// one.
std::shared_ptr<const CatalogTitles> catalog_titles(Store& store);

/// Whether this process has that index ready.
bool has_catalog_titles(Store& store);

}  // namespace pricefeed
