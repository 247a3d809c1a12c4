#include "operate/approve.hpp"

#include <fmt/core.h>

#include "cli/report_text.hpp"
#include "operate/request_error.hpp"
#include "os/log.hpp"

namespace pricefeed::cli {
namespace {

class ApproveCommand final : public Command {
 public:
  Usage usage() override {
    return {"approve",
            "Publish a held feed, without a new download",
            {{"shop", &shops_, "The shops, or `catalog`", true},
             {"--run", &run_, "The held run that you looked at"},
             {"-y,--yes", &yes_, "Do not ask on a terminal"}},
            "Only the reasons that the feed was held for are waived. If a newer file has replaced the run\n"
            "that you name, it is approved only when it is held for the same reasons, and no worse."};
  }

  Exit run(const Invocation& invocation) override {
    if (run_ && shops_.size() > 1) {
      throw RequestError("--run names a run of one shop. Approve the shops one by one.");
    }
    const Settings settings = invocation.load_to_write();
    std::vector<ShopPointer> shops;
    for (const std::string& id : shops_) {
      shops.push_back(settings.at(id));
    }
    Store store(settings.site.state_dir, Store::Access::write);
    Exit exit = Exit::fine;
    for (const ShopPointer& shop : shops) {
      try {
        exit = std::max(exit, approve_one(store, *shop, invocation));
      } catch (const RequestError& error) {
        log::error("", error.what());
        exit = std::max(exit, held_report(store, shop->id) ? Exit::trouble : Exit::wrong_call);
      }
    }
    return exit;
  }

 private:
  Exit approve_one(Store& store, const ShopSettings& shop, const Invocation& invocation) const {
    std::optional<RunId> seen = run_;
    if (const auto held = held_report(store, shop.id);
        held && !yes_ && !invocation.json && is_interactive()) {
      print_line(fmt::format("{}, run {}: {}", paint(shop.id, Colour::bold), *held->run, summary_of(*held)));
      print_reasons(held->reasons);
      if (!confirm("Publish it?")) {
        print_line("It stays held.");
        return Exit::trouble;
      }
      seen = run_.value_or(*held->run);
    }
    const Report report = approve(store, shop, seen, {});
    print_report(report, invocation);
    return is_accepted(report.outcome) ? Exit::fine : Exit::trouble;
  }

  std::vector<std::string> shops_;
  std::optional<RunId> run_;
  bool yes_ = false;
};

}  // namespace

std::unique_ptr<Command> approve_command() {
  return std::make_unique<ApproveCommand>();
}

}  // namespace pricefeed::cli
