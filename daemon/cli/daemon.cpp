#include "service/daemon.hpp"

#include "cli/command.hpp"
#include "operate/alert/alert_wording.hpp"
#include "operate/alert/outbox_sender.hpp"

namespace pricefeed::cli {

Exit daemon_command(Invocation& invocation) {
  invocation.parse({}, "SIGHUP reloads the settings, and SIGTERM stops it. It stays in the foreground.");

  // Whoever reads a mail is in another folder, and has another environment.
  const std::string config = std::filesystem::absolute(invocation.config);
  service::run_daemon(invocation.load_to_write(),
                      config == default_config ? "pricefeed" : "pricefeed --config " + shell_word(config));
  return Exit::fine;
}

Exit alert_test_command(Invocation& invocation) {
  invocation.parse({});
  // As the service's user, so that the hook is tried with the rights that it will have.
  const AlertOptions options = invocation.load_to_write().site.alert;
  if (options.to.empty() && options.hook.empty()) {
    throw RequestError("No alerts are set up. Set to or hook under [alert] in {}.",
                       invocation.config.string());
  }
  const Letter letter{"[pricefeed] Test", "This is a test. Alerts from pricefeed reach this address.\n"};
  Exit exit = Exit::fine;
  const auto print_outcome = [&](const std::string& what, std::string_view error) {
    const std::string failure = printable(error, 500);
    invocation.print_result(
        JsonObject().text("test", what).text("error", failure),
        what + ": " + (failure.empty() ? paint("fine", Colour::green) : paint(failure, Colour::red)));
    exit = std::max(exit, fine_if(failure.empty()));
  };
  alert_directly(letter, hook_json("test", {}, nullptr, system_now()), options, print_outcome);
  return exit;
}

}  // namespace pricefeed::cli
