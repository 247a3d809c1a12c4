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

/// By reason alone, neither the catalogue nor a paused shop is swept along.
std::vector<Report> held_imports(Store& store, const Settings& settings,
                                 const std::vector<std::string>& shops,
                                 const std::vector<std::string>& reasons, Exit& exit) {
  std::vector<std::string> ids = shops;
  const std::set<std::string> paused = store.feeds().paused();
  for (const auto& [id, shop] : shops.empty() ? settings.shops : decltype(settings.shops)()) {
    if (!paused.contains(id)) {
      ids.push_back(id);
    }
  }
  const std::vector<Code> codes = codes_named(reasons);
  const auto is_wanted = [&](const Reason& reason) {
    return reasons.empty() || std::ranges::count(codes, reason.code) > 0;
  };
  std::vector<Report> held;
  for (const std::string& id : ids) {
    if (const auto report = approvable_report(store, settings.at(id)->id);
        report && std::ranges::all_of(to_approve(*report), is_wanted)) {
      held.push_back(*report);
    } else if (reasons.empty()) {
      log::error("", fmt::format("{} has no held import to approve.", id));
      exit = Exit::wrong_call;
    }
  }
  return held;
}

void list_held(const std::vector<Report>& held, const Invocation& invocation, bool dry_run) {
  for (const Report& report : held) {
    if (invocation.json) {
      print_line(to_json(report));
      continue;
    }
    print_line("{}, run {}: {}", paint(report.shop, Colour::bold), *report.run, summary_of(report));
    print_reasons(to_approve(report));
  }
  if (!invocation.json && (dry_run || held.size() != 1)) {
    print_line("{} to approve.{}", counted(std::ssize(held), "shop"),
               dry_run ? " This was a dry run: nothing was changed." : "");
  }
}

}  // namespace

Exit approve_command(Invocation& invocation) {
  std::vector<std::string> shops;
  std::vector<std::string> reasons;
  std::optional<RunId> run;
  std::string note;
  bool dry_run = false;
  bool yes = false;
  invocation.parse(
      {{"shop", &shops, "The shops, or `catalog`"},
       {"--run", &run, "The held run that you looked at"},
       reasons_argument(reasons, "Every shop that is held for this alone, or for several with commas", false),
       {"--dry-run", &dry_run, "Only list what would be approved"},
       {"-y,--yes", &yes, "Do not ask on a terminal"},
       note_argument(note)},
      "Only the reasons that the feed was held for are waived. If a newer file has replaced the run\n"
      "that you name, it is approved only when it is held for the same reasons, and no worse.");

  if (shops.empty() && reasons.empty()) {
    throw RequestError("Name the shops to approve, or a --reason.");
  }
  if (run && shops.size() != 1) {
    throw RequestError("--run names a run of one shop. Approve the shops one by one.");
  }
  const Settings settings = invocation.load_to_write();
  Store store(settings.site.state_dir, dry_run ? Store::Access::read : Store::Access::write);
  Exit exit = Exit::fine;
  const std::vector<Report> held = held_imports(store, settings, shops, reasons, exit);
  const bool asks = !dry_run && !yes && !invocation.json && is_interactive() && !held.empty();
  if (dry_run || asks || (held.empty() && !reasons.empty())) {
    list_held(held, invocation, dry_run);
  }
  if (dry_run || (asks && !confirm(held.size() == 1 ? "Publish it?" : "Publish them?"))) {
    return dry_run ? exit : Exit::trouble;
  }
  for (const Report& seen : held) {
    try {
      const Report report =
          approve(store, *settings.at(seen.shop), run ? run : seen.run, {.by = {invocation.user, note}});
      print_report(report, invocation);
      exit = std::max(exit, is_accepted(report.outcome) ? Exit::fine : Exit::trouble);
    } catch (const RequestError& error) {
      log::error("", error.what());
      exit = std::max(exit, Exit::trouble);
    }
  }
  return exit;
}

}  // namespace pricefeed::cli
