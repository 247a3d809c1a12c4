#pragma once

#include <filesystem>

#include "store/feeds/feeds.hpp"

namespace pricefeed {

/// All rows of one shop, in a SQLite file of their own. It is made and destroyed outside any transaction.
class ShopCopy : Queries {
 public:
  ShopCopy(Store& store, const std::filesystem::path& file);
  ShopCopy(const ShopCopy&) = delete;
  ShopCopy& operator=(const ShopCopy&) = delete;
  ~ShopCopy();

  /// Fills an empty file.
  void write(const FeedState& shop);

  std::string shop();

  /// Puts the file's rows in the place of the shop's, inside a write transaction. Their runs, versions and so
  /// on get new numbers, in their old order. The offers keep the products that they had, so the caller places
  /// them.
  void take_in(FeedKey feed);

 private:
  void renumber();

  std::filesystem::path file_;
};

}  // namespace pricefeed
