#pragma once

#include <stdexcept>

namespace pricefeed {

/// What was asked for cannot be done as things stand, and nothing was changed.
class RequestError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace pricefeed
