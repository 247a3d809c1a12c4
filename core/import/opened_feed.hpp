#pragma once

#include <memory>
#include <string>
#include <vector>

#include "mapping/mapper.hpp"
#include "read/reader.hpp"
#include "settings/shop_settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// A file with a shop's settings applied: its layout found, its preset recognised, ready to read and map.
class OpenedFeed {
 public:
  /// Throws a Refusal for a file that is no feed.
  OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop, Store& store);

  const Plan& plan() const { return plan_; }
  Reader& reader() { return *reader_; }
  Mapper& mapper() { return mapper_; }
  std::int64_t file_size() const { return file_size_; }

  /// The feed's source fields, sorted, once it has been read to its end. A record that was passed over can
  /// have only names that are `known`, so those that were not met are looked for.
  std::vector<std::string> source_fields(const std::vector<std::string>& known, bool any_passed_over) const;

 private:
  std::int64_t file_size_;
  FeedText text_;
  Layout layout_;
  Plan plan_;
  Tables tables_;
  Selection selection_;
  std::unique_ptr<Reader> reader_;
  Mapper mapper_;
};

}  // namespace pricefeed
