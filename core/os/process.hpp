#pragma once

#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "time/time.hpp"

namespace pricefeed {

/// Runs a program, without a shell, with `input` on its standard input. Throws std::runtime_error unless it
/// exits with 0 in time; at the time-out or a stop request, it is killed with all that it has started.
void run_program(const std::vector<std::string>& command, std::string_view input, Seconds timeout,
                 const std::stop_token& stop);

}  // namespace pricefeed
