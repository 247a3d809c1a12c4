#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/report_text.hpp"
#include "context/tokens.hpp"
#include "inspect/status.hpp"
#include "operate/ordered_imports.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

class RemoveCommand final : public Command {
 public:
  Usage usage() override {
    return {"remove",
            "Take a shop's offers offline",
            {{"shop", &shop_, "The shop, or `catalog`", true},
             {"-y,--yes", &yes_, "Do not ask on a terminal"},
             note_argument(note_)},
            "Its tokens are revoked. A shop that still has its file is paused too; `resume` brings its "
            "offers back."};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load_to_write();
    Store store(settings.site.state_dir, Store::Access::write);
    require_known(store, settings, shop_);
    const std::int64_t online = status_of(store, settings, shop_, system_now()).online;
    if (!yes_ && !invocation.json && is_interactive() &&
        !confirm(fmt::format("Take the {} of {} offline?", counted(online, "record"), shop_))) {
      return Exit::trouble;
    }
    // They would be valid for whoever gets its id next.
    const std::int64_t tokens = Tokens(settings.site.state_dir).revoke_all_of(shop_);
    const Report report = remove_shop(store, settings, shop_, {.by = {invocation.user, note_}});
    if (invocation.json || !is_accepted(report.outcome)) {
      print_report(report, invocation);
    } else {
      print_line("{} is removed: {} went offline.", shop_,
                 counted(report.counts.removed, shop_ == catalog_id ? "product" : "offer"));
      if (tokens > 0) {
        print_line("Revoked its {}.", counted(tokens, "token"));
      }
      if (const ShopPointer shop = settings.find(shop_); shop && shop->is_pushed) {
        print_line(
            "It is paused. To bring it back, roll it back to a run that `status {}` lists, and resume it.",
            shop_);
      } else if (settings.has_file(shop_)) {
        print_line("It still has its settings, so it is paused. To bring it back: " +
                   invocation.command("resume " + shop_));
      }
    }
    return is_accepted(report.outcome) ? Exit::fine : Exit::trouble;
  }

 private:
  std::string shop_;
  std::string note_;
  bool yes_ = false;
};

}  // namespace

std::unique_ptr<Command> remove_command() {
  return std::make_unique<RemoveCommand>();
}

}  // namespace pricefeed::cli
