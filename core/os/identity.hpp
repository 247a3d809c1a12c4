#pragma once

#include <filesystem>
#include <string>

namespace pricefeed {

/// When root works in a folder that belongs to another user, the process becomes that user for good. So it
/// leaves nothing there that the owner cannot open, and the owner's links cannot lead root elsewhere.
void become_owner_of(const std::filesystem::path& folder);

/// The person behind the process: under sudo, who called it.
std::string user_name();

}  // namespace pricefeed
