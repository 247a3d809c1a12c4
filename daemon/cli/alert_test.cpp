#include <fmt/core.h>

#include "alert/alert_wording.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "json/json_writer.hpp"
#include "model/request_error.hpp"
#include "os/process.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

Exit try_out(const std::string& what, const std::function<void()>& deliver, const Invocation& invocation) {
  std::string failure;
  try {
    deliver();
  } catch (const std::runtime_error& error) {
    failure = printable(error.what(), 500);
  }
  print_line(invocation.json
                 ? JsonObject().text("test", what).text("error", failure).str()
                 : what + ": " +
                       (failure.empty() ? paint("fine", Colour::green) : paint(failure, Colour::red)));
  return failure.empty() ? Exit::fine : Exit::trouble;
}

}  // namespace

Exit alert_test_command(Invocation& invocation) {
  invocation.parse({});
  // As the service's user, so that the hook is tried with the rights that it will have.
  const AlertOptions options = invocation.load_to_write().site.alert;
  if (options.to.empty() && options.hook.empty()) {
    throw RequestError("No alerts are set up. Set to or hook under [alert] in {}.",
                       invocation.config.string());
  }
  const Time now = system_now();
  const Letter letter{"[pricefeed] Test", "This is a test. Alerts from pricefeed reach this address.\n"};
  Exit exit = Exit::fine;
  for (const std::string& address : options.to) {
    const auto send = [&] {
      send_mail(compose_mail(letter, {address}, {}, options, now).text, {address}, options, {});
    };
    exit = std::max(exit, try_out("mail to " + address, send, invocation));
  }
  if (!options.hook.empty()) {
    const auto call = [&] {
      run_program(options.hook, hook_json("test", {}, nullptr, now), options.hook_timeout, {});
    };
    exit = std::max(exit, try_out("hook " + options.hook.front(), call, invocation));
  }
  return exit;
}

}  // namespace pricefeed::cli
