#pragma once

#include <string>

#include "model/match.hpp"

namespace pricefeed {

/// What an offer or a product says it is.
struct Article {
  std::string brand;
  std::string title;
  std::string mpn;
  MatchKeys keys{};

  bool operator==(const Article&) const = default;
};

}  // namespace pricefeed
