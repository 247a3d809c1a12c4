#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/report_text.hpp"
#include "inspect/status.hpp"
#include "operate/ordered_imports.hpp"

namespace pricefeed::cli {
namespace {

class RollbackCommand final : public Command {
 public:
  Usage usage() override {
    return {"rollback",
            "Put an earlier run's offers back, and pause the shop",
            {{"shop", &shop_, "The shop, or `catalog`", true},
             {"run", &run_, "The last good run; `status SHOP` lists them", true},
             note_argument(note_)}};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load_to_write();
    Store store(settings.site.state_dir, Store::Access::write);
    require_known(store, settings, shop_);
    const Report report = roll_back(store, settings, shop_, run_.value(), {.by = {invocation.user, note_}});
    print_report(report, invocation);
    if (!invocation.json && is_accepted(report.outcome)) {
      print_line("    It is as after run {}, and paused. Once its feed is mended: {}", *run_,
                 invocation.command("resume " + shop_));
      if (status_of(store, settings, shop_, report.time).expires_at().value_or(never) <= report.time) {
        print_line("    Its offers have expired, and stay offline until an import confirms them.");
      }
    }
    return is_accepted(report.outcome) ? Exit::fine : Exit::trouble;
  }

 private:
  std::string shop_;
  std::optional<RunId> run_;
  std::string note_;
};

}  // namespace

std::unique_ptr<Command> rollback_command() {
  return std::make_unique<RollbackCommand>();
}

}  // namespace pricefeed::cli
