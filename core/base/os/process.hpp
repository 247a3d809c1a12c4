#pragma once

#include <filesystem>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/time/time.hpp"

namespace pricefeed {

/// Runs a program, without a shell, with `input` on its standard input. Throws std::runtime_error unless it
/// exits with 0 in time; at the time-out or a stop request, it is killed with all that it has started.
void run_program(const std::vector<std::string>& command, std::string_view input, Seconds timeout,
                 const std::stop_token& stop);

/// When root works in a folder that belongs to another user, the process becomes that user for good. So it
/// leaves nothing there that the owner cannot open, and the owner's links cannot lead root elsewhere.
void become_owner_of(const std::filesystem::path& folder);

/// The person behind the process: under sudo, who called it.
std::string user_name();

}  // namespace pricefeed
