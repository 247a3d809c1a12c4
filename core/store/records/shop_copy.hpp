#pragma once

#include <filesystem>

#include "store/feeds/feeds.hpp"

namespace pricefeed {

/// All rows and kept files of one shop, in a SQLite file of their own. It is made and destroyed outside any
/// transaction.
class ShopCopy : Queries {
 public:
  ShopCopy(Store& store, const std::filesystem::path& file);
  ShopCopy(const ShopCopy&) = delete;
  ShopCopy& operator=(const ShopCopy&) = delete;
  ~ShopCopy();

  /// Fills an empty file.
  void write(const FeedState& shop);

  std::string shop();
  Time confirmed_at();

  /// Puts the kept files into the shop's folder. The caller holds the shop's lock.
  void keep_files();

  /// Puts the file's rows in the place of the shop's, inside a write transaction. Their runs, versions and so
  /// on get new numbers, in their old order. The offers keep the products that they had, so the caller places
  /// them.
  void take_in(FeedKey feed, Time now);

 private:
  void renumber();

  std::filesystem::path file_;
};

}  // namespace pricefeed
