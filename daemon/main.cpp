#include <clocale>
#include <csignal>

#include "cli/command.hpp"

int main(int argc, char** argv) {
  // A peer that hangs up, or a file that outgrows its limit, is an error to report and no reason to die.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // libarchive gives the names in an archive in the locale's encoding. Nothing else looks at the locale.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return static_cast<int>(pricefeed::cli::run_command_line(argc, argv));
}
