#pragma once

#include <functional>
#include <stop_token>
#include <vector>

#include "rules/match/brand_aliases.hpp"
#include "rules/match/catalog_changes.hpp"
#include "store/catalog/made_products.hpp"
#include "store/records/version_stager.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A change of the catalogue that is made here, and does not come from its feed: made products, pins for
/// GTINs, and the brands' names. It holds the catalogue's lock.
class CatalogEdit {
 public:
  /// It changes at most that many products.
  CatalogEdit(Store& store, std::int64_t most_products, const std::stop_token& stop = {});

  FeedKey feed() const { return feed_; }

  /// Adds a made product, or changes its values. Those that the operator has edited stay as they are, unless
  /// `edit` replaces them.
  void put(MadeProduct made, Offer values, const std::optional<ProductEdit>& edit = {});

  /// Takes a made product out of the catalogue. Its offers, pins and daily prices go to the successor, unless
  /// that is empty.
  void retire(MadeProduct made, const std::string& successor);

  /// For the keys that no product of this edit brings.
  CatalogChanges& changes() { return changes_; }

  bool has_changes() const { return !entries_.empty(); }

  /// Stores it all and moves the offers, in one transaction, in which `also` is called last.
  void commit(Time now, const std::function<void()>& also = {});

 private:
  struct Entry {
    MadeProduct made;
    std::string moved_to{};
    std::optional<ProductEdit> edit{};
  };

  /// `values` is null for a removal.
  void stage(Entry entry, const Offer* values);

  Store& store_;
  FeedLock lock_;
  FeedKey feed_;
  BrandAliases aliases_;
  VersionStager stager_;
  RecordNumber last_number_ = store_.records().last_number(feed_);
  CatalogChanges changes_;
  std::vector<Entry> entries_;
  Placements products_{feed_};
};

}  // namespace pricefeed
