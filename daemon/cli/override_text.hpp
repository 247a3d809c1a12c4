#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "model/override.hpp"

// What the commands share by which an operator steps in.
namespace pricefeed::cli {

Argument note_argument(std::string& note);

/// `--reason`, which may be repeated or hold a list with commas.
Argument reasons_argument(std::vector<std::string>& reasons, std::string help, bool required);

/// Both parsers throw a RequestError.
std::vector<Code> codes_named(const std::vector<std::string>& reasons);
Time time_to_come(const std::string& duration_or_time, Time now, const cctz::time_zone& zone);

std::string override_json(const Override& entry);
void print_overrides(std::string_view heading, const std::vector<Override>& entries,
                     const cctz::time_zone& zone);

}  // namespace pricefeed::cli
