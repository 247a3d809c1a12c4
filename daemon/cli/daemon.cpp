#include "service/daemon.hpp"

#include "cli/command.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

class DaemonCommand final : public Command {
 public:
  Usage usage() override {
    return {"daemon",
            "Import on the schedule, send alerts, feed the sinks and serve the APIs",
            {},
            "SIGHUP reloads the settings, and SIGTERM stops it. It stays in the foreground."};
  }

  Exit run(const Invocation& invocation) override {
    // Whoever reads a mail is in another folder, and has another environment.
    const std::string config = std::filesystem::absolute(invocation.config);
    service::run_daemon(invocation.load_to_write(),
                        config == default_config ? "pricefeed" : "pricefeed --config " + shell_word(config));
    return Exit::fine;
  }
};

}  // namespace

std::unique_ptr<Command> daemon_command() {
  return std::make_unique<DaemonCommand>();
}

}  // namespace pricefeed::cli
