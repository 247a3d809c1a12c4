#pragma once

#include <span>
#include <string>
#include <vector>

#include "mapping/options.hpp"
#include "model/hash.hpp"
#include "read/layout.hpp"

namespace pricefeed {

/// A rule, with the positions in a Record's values of those of its sources that the feed may have.
struct BoundRule {
  const FieldRule* rule;
  std::vector<std::size_t> sources{};
};

/// The shop's fields and the preset, applied to one feed.
struct Plan {
  std::string preset;
  std::vector<std::string> sources{};

  /// Of a field's rules, the first that gives a value counts.
  std::vector<BoundRule> rules{};

  /// Sources that the shop's settings name and the feed lacks.
  std::vector<std::string> missing{};

  /// Covers the choices made, which may depend on records other than the one being read.
  Hash digest() const;
};

/// Recognises the preset and binds the rules. Throws a Refusal when the feed has no id or no price.
Plan make_plan(const MappingOptions& options, const Layout& layout);

/// For `detect_layout`. It refers to `options`.
FindEssentials essentials_finder(const MappingOptions& options);

}  // namespace pricefeed
