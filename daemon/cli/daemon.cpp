#include "service/daemon.hpp"

#include "cli/command.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {

Exit daemon_command(Invocation& invocation) {
  invocation.parse({}, "SIGHUP reloads the settings, and SIGTERM stops it. It stays in the foreground.");

  // Whoever reads a mail is in another folder, and has another environment.
  const std::string config = std::filesystem::absolute(invocation.config);
  service::run_daemon(invocation.load_to_write(),
                      config == default_config ? "pricefeed" : "pricefeed --config " + shell_word(config));
  return Exit::fine;
}

}  // namespace pricefeed::cli
