#pragma once

#include <set>
#include <span>
#include <string>

#include "feed/read/layout.hpp"

namespace pricefeed {

/// The names that a feed has, as far as its header or first records show.
class FeedNames {
 public:
  FeedNames(std::span<const std::string> fields, std::span<const std::string> signs, Format format,
            std::string country);

  Format format() const { return format_; }

  /// An XPath that could start anywhere is taken to be there.
  bool has(const std::string& source) const;
  /// Takes a name in the form that `name_key` gives.
  bool has_key(std::string_view key) const { return keys_.contains(key); }

  /// Whether the feed shows a sign of a dialect. Unlike `has`, it tells `g:id` from `id`.
  bool shows(const std::string& sign) const;

 private:
  bool has_name(std::string_view name) const;

  Format format_;
  std::string country_;
  std::set<std::string, std::less<>> keys_;
  std::set<std::string> signs_;
};

}  // namespace pricefeed
