#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "operate/shop_overrides.hpp"

namespace pricefeed::cli {
namespace {

/// `pause`, and `resume`.
class PauseCommand final : public Command {
 public:
  explicit PauseCommand(bool pause) : pause_(pause) {}

  Usage usage() override {
    return {pause_ ? "pause" : "resume",
            pause_ ? "Stop a shop's imports; its offers stay online" : "Restart a paused shop's imports",
            {{"shop", &shops_, "The shops, or `catalog`", true}, note_argument(note_)}};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load_to_write();
    Store store(settings.site.state_dir, Store::Access::write);
    for (const std::string& shop : shops_) {
      require_known(store, settings, shop);
    }
    for (const std::string& shop : shops_) {
      const bool changed = set_paused(store, shop, pause_, {invocation.user, note_}, system_now());
      if (invocation.json) {
        print_line(JsonObject().text("shop", shop).flag("paused", pause_).str());
      } else if (pause_) {
        print_line("{} {} paused. What it has online stays there until it expires.", shop,
                   changed ? "is" : "was already");
      } else {
        print_line("{} {}.", shop,
                   changed ? (settings.find(shop) && settings.find(shop)->is_pushed ? "may push again"
                                                                                    : "is imported again")
                           : "was not paused");
      }
    }
    return Exit::fine;
  }

 private:
  bool pause_;
  std::string note_;
  std::vector<std::string> shops_;
};

}  // namespace

std::unique_ptr<Command> pause_command() {
  return std::make_unique<PauseCommand>(true);
}

std::unique_ptr<Command> resume_command() {
  return std::make_unique<PauseCommand>(false);
}

}  // namespace pricefeed::cli
