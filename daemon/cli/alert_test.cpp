#include <fmt/core.h>

#include "alert/courier.hpp"
#include "alert/letters.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "model/json_writer.hpp"
#include "model/wording.hpp"
#include "operate/request_error.hpp"

namespace pricefeed::cli {
namespace {

class AlertTestCommand final : public Command {
 public:
  Usage usage() override { return {"alert test", "Send a test mail and run the hook, now"}; }

  Exit run(const Invocation& invocation) override {
    // As the service's user, so that the hook is tried with the rights that it will have.
    const AlertOptions options = invocation.load_to_write().site.alert;
    if (options.to.empty() && options.hook.empty()) {
      throw RequestError(fmt::format("No alerts are set up. Set to or hook under [alert] in {}.",
                                     invocation.config.string()));
    }
    const Time now = system_now();
    const Letter letter{"[pricefeed] Test", "This is a test. Alerts from pricefeed reach this address.\n"};
    Exit exit = Exit::fine;
    // A mail each, since a server that takes one address says nothing of those that it refuses.
    for (const std::string& address : options.to) {
      const Parcel mail{
          0, Channel::mail, "", {address}, compose_mail(letter, {address}, {}, options, now).text, now};
      exit = std::max(exit, try_out(mail, "mail to " + address, options, invocation));
    }
    if (!options.hook.empty()) {
      const Parcel call{0, Channel::hook, "", {}, hook_json("test", {}, nullptr, now), now};
      exit = std::max(exit, try_out(call, "hook " + options.hook.front(), options, invocation));
    }
    return exit;
  }

 private:
  static Exit try_out(const Parcel& parcel, const std::string& what, const AlertOptions& options,
                      const Invocation& invocation) {
    std::string failure;
    try {
      deliver(parcel, options, {});
    } catch (const std::runtime_error& error) {
      failure = printable(error.what(), 500);
    }
    print_line(invocation.json
                   ? JsonObject().text("test", what).text("error", failure).str()
                   : what + ": " +
                         (failure.empty() ? paint("fine", Colour::green) : paint(failure, Colour::red)));
    return failure.empty() ? Exit::fine : Exit::trouble;
  }
};

}  // namespace

std::unique_ptr<Command> alert_test_command() {
  return std::make_unique<AlertTestCommand>();
}

}  // namespace pricefeed::cli
