#pragma once

#include <string>
#include <vector>

#include "feed/mapping/feed_names.hpp"
#include "feed/mapping/options.hpp"

namespace pricefeed {

struct ChosenRule {
  const FieldRule* rule;
  std::vector<std::string> sources;  ///< Those of the rule's that this feed may have.
  bool is_own;                       ///< The shop's, and not a preset's.
};

/// The shop's own rules, then a preset's for the other fields, then the standard names that are left.
struct Reading {
  std::shared_ptr<const Preset> preset;
  std::vector<ChosenRule> rules{};
  IdAndPriceNames essentials{};
};

struct Recognition {
  Reading reading;

  /// Another preset that fits as well and reads some field otherwise, and that field: the id or the price
  /// if it is one of those.
  std::string rival{};
  std::string disputed_field{};
};

Recognition recognise(const MappingOptions& options, const Layout& layout);

/// Makes the function that `detect_layout` needs. It refers to `options`.
FindEssentials essentials_finder(const MappingOptions& options);

}  // namespace pricefeed
