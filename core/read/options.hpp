#pragma once

#include <string>

namespace pricefeed {

/// What is empty is worked out from the feed.
struct ReadOptions {
  std::string record;
  std::string delimiter;
  std::string quote = "\"";  ///< Empty for a file without quoting.
  std::string encoding;
  bool is_pushed = false;  ///< The records are the objects at the top, and all their names count.
};

}  // namespace pricefeed
