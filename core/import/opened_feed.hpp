#pragma once

#include <memory>
#include <string>

#include "mapping/mapper.hpp"
#include "read/reader.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

/// A file with a shop's settings applied: its layout found, its preset recognised, ready to read and map.
class OpenedFeed {
 public:
  /// Throws a Refusal for a file that is no feed.
  OpenedFeed(const File& file, const std::string& http_charset, const ShopSettings& shop);

  const FeedText& text() const { return text_; }
  const Layout& layout() const { return layout_; }
  const Plan& plan() const { return plan_; }
  Reader& reader() { return *reader_; }
  Mapper& mapper() { return mapper_; }

 private:
  FeedText text_;
  Layout layout_;
  Plan plan_;
  Selection selection_;
  std::unique_ptr<Reader> reader_;
  Mapper mapper_;
};

}  // namespace pricefeed
