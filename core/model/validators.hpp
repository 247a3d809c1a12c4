#pragma once

#include <string>

namespace pricefeed {

/// What an HTTP server is told so that it can answer "not modified".
struct Validators {
  std::string etag;
  std::string last_modified;

  bool empty() const { return etag.empty() && last_modified.empty(); }
};

}  // namespace pricefeed
