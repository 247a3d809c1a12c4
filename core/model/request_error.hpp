#pragma once

#include "base/text/wording.hpp"

namespace pricefeed {

/// What was asked for cannot be done as things stand, and nothing was changed.
class RequestError : public WordedError {
 public:
  using WordedError::WordedError;
};

}  // namespace pricefeed
