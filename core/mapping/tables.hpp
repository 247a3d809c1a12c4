#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "mapping/plan.hpp"
#include "read/reader.hpp"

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

  Hash digest() const;
};

/// Reads a relation that is a file, or a list in the feed itself.
Table read_relation(const FeedText& text, const Relation& relation, bool is_in_feed);

/// Takes a pass over the feed, so that a product may come after its variants.
std::map<std::size_t, Table> read_inherited(const FeedText& text, const Layout& layout, const Plan& plan);

}  // namespace pricefeed
