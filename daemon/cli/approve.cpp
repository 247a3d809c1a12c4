#include <algorithm>

#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/report_text.hpp"
#include "model/report_json.hpp"
#include "model/request_error.hpp"
#include "operate/ordered_imports.hpp"
#include "os/log.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

class ApproveCommand final : public Command {
 public:
  Usage usage() override {
    return {"approve",
            "Publish a held feed, without a new download",
            {{"shop", &shops_, "The shops, or `catalog`"},
             {"--run", &run_, "The held run that you looked at"},
             reasons_argument(reasons_, "Every shop that is held for this alone, or for several with commas",
                              false),
             {"--dry-run", &dry_run_, "Only list what would be approved"},
             {"-y,--yes", &yes_, "Do not ask on a terminal"},
             note_argument(note_)},
            "Only the reasons that the feed was held for are waived. If a newer file has replaced the run\n"
            "that you name, it is approved only when it is held for the same reasons, and no worse."};
  }

  Exit run(const Invocation& invocation) override {
    if (shops_.empty() && reasons_.empty()) {
      throw RequestError("Name the shops to approve, or a --reason.");
    }
    if (run_ && shops_.size() != 1) {
      throw RequestError("--run names a run of one shop. Approve the shops one by one.");
    }
    const Settings settings = invocation.load_to_write();
    Store store(settings.site.state_dir, dry_run_ ? Store::Access::read : Store::Access::write);
    Exit exit = Exit::fine;
    const std::vector<Report> held = select(store, settings, exit);
    const bool asks = !dry_run_ && !yes_ && !invocation.json && is_interactive() && !held.empty();
    if (dry_run_ || asks || (held.empty() && !reasons_.empty())) {
      list(held, invocation);
    }
    if (dry_run_ || (asks && !confirm(held.size() == 1 ? "Publish it?" : "Publish them?"))) {
      return dry_run_ ? exit : Exit::trouble;
    }
    for (const Report& seen : held) {
      try {
        const Report report =
            approve(store, *settings.at(seen.shop), run_ ? run_ : seen.run, {.by = {invocation.user, note_}});
        print_report(report, invocation);
        exit = std::max(exit, is_accepted(report.outcome) ? Exit::fine : Exit::trouble);
      } catch (const RequestError& error) {
        log::error("", error.what());
        exit = std::max(exit, Exit::trouble);
      }
    }
    return exit;
  }

 private:
  /// By reason alone, neither the catalogue nor a paused shop is swept along.
  std::vector<Report> select(Store& store, const Settings& settings, Exit& exit) const {
    std::vector<std::string> ids = shops_;
    const std::set<std::string> paused = store.feeds().paused();
    for (const auto& [id, shop] : shops_.empty() ? settings.shops : decltype(settings.shops)()) {
      if (!paused.contains(id)) {
        ids.push_back(id);
      }
    }
    const std::vector<Code> codes = codes_named(reasons_);
    const auto is_wanted = [&](const Reason& reason) {
      return reasons_.empty() || std::ranges::count(codes, reason.code) > 0;
    };
    std::vector<Report> held;
    for (const std::string& id : ids) {
      if (const auto report = approvable_report(store, settings.at(id)->id);
          report && std::ranges::all_of(to_approve(*report), is_wanted)) {
        held.push_back(*report);
      } else if (reasons_.empty()) {
        log::error("", fmt::format("{} has no held import to approve.", id));
        exit = Exit::wrong_call;
      }
    }
    return held;
  }

  void list(const std::vector<Report>& held, const Invocation& invocation) const {
    for (const Report& report : held) {
      if (invocation.json) {
        print_line(to_json(report));
        continue;
      }
      print_line("{}, run {}: {}", paint(report.shop, Colour::bold), *report.run, summary_of(report));
      print_reasons(to_approve(report));
    }
    if (!invocation.json && (dry_run_ || held.size() != 1)) {
      print_line("{} to approve.{}", counted(std::ssize(held), "shop"),
                 dry_run_ ? " This was a dry run: nothing was changed." : "");
    }
  }

  std::vector<std::string> shops_;
  std::vector<std::string> reasons_;
  std::optional<RunId> run_;
  std::string note_;
  bool dry_run_ = false;
  bool yes_ = false;
};

}  // namespace

std::unique_ptr<Command> approve_command() {
  return std::make_unique<ApproveCommand>();
}

}  // namespace pricefeed::cli
