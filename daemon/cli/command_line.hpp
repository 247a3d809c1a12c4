#pragma once

#include "cli/command.hpp"

namespace pricefeed::cli {

/// Parses the arguments and runs the command that they name. What it throws is logged here.
Exit run_command_line(int argc, char** argv);

}  // namespace pricefeed::cli
