#pragma once

#include <string>

#include "time/time.hpp"

namespace pricefeed {

/// What an HTTP server is told so that it can answer "not modified".
struct Validators {
  std::string etag;
  std::string last_modified;
  Time received_at{};  ///< When the server last sent the file with them.

  bool empty() const { return etag.empty() && last_modified.empty(); }
};

}  // namespace pricefeed
