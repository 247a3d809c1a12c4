#pragma once

#include <set>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "store/queries.hpp"

namespace pricefeed {

/// Which products are variants of each other. A product of the catalogue may name its family. The others are
/// one family if some shop has their offers under one `variant_group`, also by way of other shops' groups.
class Families : Queries {
 public:
  using Queries::Queries;

  /// Empty if it has none.
  std::string of(std::string_view product);

  /// Follows the change stream, in transactions of its own.
  void refresh(const std::stop_token& stop);

 private:
  struct Change;

  std::vector<Change> changes_after(Position position);
  void apply(std::span<const Change> changes);
  /// Adds the variants of the one product that is given, and returns the id of their family.
  std::string find_members(std::set<std::string>& products);
  void set(const std::string& product, const std::string& family, std::vector<VersionId>& touched);

  std::set<std::string> placeholders_;
};

}  // namespace pricefeed
