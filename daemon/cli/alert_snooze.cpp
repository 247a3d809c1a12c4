#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "operate/shop_overrides.hpp"

namespace pricefeed::cli {
namespace {

class AlertSnoozeCommand final : public Command {
 public:
  Usage usage() override {
    return {"alert snooze",
            "Quiet a shop's alerts for a time",
            {{"shop", &shop_, "The shop, or `catalog`", true},
             {"time,--for,--until", &time_,
              "A duration such as 12h or 3d, or a time such as \"2027-03-01 09:00\"; a day unless given"}},
            "What is still wrong afterwards is told then. `--for 0s` ends a snooze."};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load_to_write();
    const Time now = system_now();
    const Time until = time_to_come(time_, now, settings.site.zone());
    Store store(settings.site.state_dir, Store::Access::write);
    require_known(store, settings, shop_);
    snooze(store, shop_, until, {invocation.user}, now);
    print_line(invocation.json ? JsonObject().text("shop", shop_).time("snoozed_until", until).str()
               : until == now
                   ? fmt::format("{} alerts again.", shop_)
                   : fmt::format("{} is quiet until {}.", shop_, local_text(until, settings.site.zone())));
    return Exit::fine;
  }

 private:
  std::string shop_;
  std::string time_ = "1d";
};

}  // namespace

std::unique_ptr<Command> alert_snooze_command() {
  return std::make_unique<AlertSnoozeCommand>();
}

}  // namespace pricefeed::cli
