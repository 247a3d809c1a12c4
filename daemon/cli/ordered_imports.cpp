#include "operate/actions/ordered_imports.hpp"

#include <algorithm>

#include "base/os/log.hpp"
#include "cli/report_text.hpp"
#include "context/tokens.hpp"
#include "model/report_json.hpp"
#include "operate/inspect/status.hpp"

// The commands that order an import: approve, rollback and remove.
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
  const std::vector<Code> codes = guards_named(reasons);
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
  bool dry_run = false;
  invocation.parse(
      {{"shop", &shops, "The shops, or `catalog`"},
       {"--run", &run, "The held run that you looked at"},
       {"--reason", &reasons, "Every shop that is held for this alone, or for several with commas"},
       {"--dry-run", &dry_run, "Only list what would be approved"},
       invocation.yes_argument(),
       invocation.note_argument()},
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
  const bool asks = !dry_run && invocation.asks_first() && !held.empty();
  if (dry_run || asks || (held.empty() && !reasons.empty())) {
    list_held(held, invocation, dry_run);
  }
  if (dry_run || (asks && !confirm(held.size() == 1 ? "Publish it?" : "Publish them?"))) {
    return dry_run ? exit : Exit::trouble;
  }
  for (const Report& seen : held) {
    try {
      const Report report =
          approve(store, *settings.at(seen.shop), run ? run : seen.run, {.by = invocation.by});
      print_report(report, invocation);
      exit = std::max(exit, fine_if(is_accepted(report.outcome)));
    } catch (const RequestError& error) {
      log::error("", error.what());
      exit = std::max(exit, Exit::trouble);
    }
  }
  return exit;
}

Exit rollback_command(Invocation& invocation) {
  std::string shop;
  std::optional<RunId> run;
  invocation.parse({{"shop", &shop, "The shop, or `catalog`", true},
                    {"run", &run, "The last good run; `status SHOP` lists them", true},
                    invocation.note_argument()});

  auto [settings, store] = invocation.open_to_write();
  require_known(store, settings, shop);
  const Report report = roll_back(store, settings, shop, run.value(), {.by = invocation.by});
  print_report(report, invocation);
  if (!invocation.json && is_accepted(report.outcome)) {
    print_line("    It is as after run {}, and paused. Once its feed is mended: {}", *run,
               invocation.command("resume " + shop));
    if (status_of(store, settings, shop, report.time).expires_at().value_or(never) <= report.time) {
      print_line("    Its offers have expired, and stay offline until an import confirms them.");
    }
  }
  return fine_if(is_accepted(report.outcome));
}

Exit remove_command(Invocation& invocation) {
  std::string shop;
  invocation.parse(
      {{"shop", &shop, "The shop, or `catalog`", true},
       invocation.yes_argument(),
       invocation.note_argument()},
      "Its tokens are revoked. A shop that still has its file is paused too; `resume` brings its "
      "offers back.");

  auto [settings, store] = invocation.open_to_write();
  require_known(store, settings, shop);
  const std::int64_t online = status_of(store, settings, shop, system_now()).online;
  if (invocation.asks_first() &&
      !confirm(fmt::format("Take the {} of {} offline?", counted(online, "record"), shop))) {
    return Exit::trouble;
  }
  // They would be valid for whoever gets its id next.
  const std::int64_t tokens = Tokens(settings.site.state_dir).revoke_all_of(shop);
  const Report report = remove_shop(store, settings, shop, {.by = invocation.by});
  if (invocation.json || !is_accepted(report.outcome)) {
    print_report(report, invocation);
  } else {
    print_line("{} is removed: {} went offline.", shop,
               counted(report.counts.removed, shop == catalog_id ? "product" : "offer"));
    if (tokens > 0) {
      print_line("Revoked its {}.", counted(tokens, "token"));
    }
    if (const ShopPointer own = settings.find(shop); own && own->is_pushed) {
      print_line(
          "It is paused. To bring it back, roll it back to a run that `status {}` lists, and resume it.",
          shop);
    } else if (settings.has_settings(shop)) {
      print_line("It still has its settings, so it is paused. To bring it back: " +
                 invocation.command("resume " + shop));
    }
  }
  return fine_if(is_accepted(report.outcome));
}

}  // namespace pricefeed::cli
