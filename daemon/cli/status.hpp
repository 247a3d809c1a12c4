#pragma once

#include <optional>

#include "cli/command.hpp"
#include "model/codes.hpp"

namespace pricefeed::cli {

/// Prints one shop's state, or with an empty id that of all which have the outcome and the code.
Exit show_status(const Invocation& invocation, const Settings& settings, const std::string& shop,
                 std::optional<Outcome> outcome = {}, std::optional<Code> code = {});

}  // namespace pricefeed::cli
