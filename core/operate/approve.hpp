#pragma once

#include <optional>

#include "import/import.hpp"
#include "inspect/status.hpp"

namespace pricefeed {

/// What is approved when another run has replaced the one that the operator looked at.
enum class Successor : std::uint8_t {
  if_no_worse,  ///< It must be held for the same reasons, and be no worse on any.
  if_the_same,  ///< It must also make the very same changes. Approving those twice is no error.
};

/// Publishes the held file, waiving only the reasons that it was held for. Throws a RequestError.
Report approve(Store& store, const ShopSettings& shop, std::optional<RunId> seen,
               const ImportOptions& options, Successor successor = Successor::if_no_worse);

}  // namespace pricefeed
