#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "feed/mapping/overlay.hpp"
#include "feed/mapping/plan.hpp"
#include "feed/read/feed_content.hpp"
#include "feed/read/reader.hpp"

namespace pricefeed {

/// Values by key, in memory.
class Table {
 public:
  struct Row {
    std::vector<std::string> values;
    bool is_literal = false;  ///< They are numbers or truth values, as JSON writes them.
  };

  /// Throws a Refusal when it outgrows its limit.
  void add(std::string_view key, std::string_view value, bool is_literal = false);

  /// Null when the key is not there.
  const Row* find(std::string_view key) const;

  Hash digest() const { return digest_; }

 private:
  std::unordered_map<std::string, Row> rows_;
  std::size_t bytes_ = 0;
  Hash digest_ = 0;
};

/// All that a record's values depend on beside the record.
struct Tables {
  std::map<std::string, Table> relations;
  std::map<std::size_t, Table> inherited;  ///< By the position of the source in the plan.

  /// They are no part of the digest. Instead, an import passes over no record that one of them has a row for.
  Overlays overlays{};

  Hash digest() const;
};

Table read_relation_file(const File& file, const Relation& relation);

/// Reads a relation that is a list in the feed itself.
Table read_relation_in_feed(const FeedContent& feed, const Relation& relation);

/// Takes a pass over the feed, so that a product may come after its variants.
std::map<std::size_t, Table> read_inherited(const FeedContent& feed, const Plan& plan);

}  // namespace pricefeed
