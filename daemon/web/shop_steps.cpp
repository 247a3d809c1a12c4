#include "base/text/wording.hpp"
#include "model/request_error.hpp"
#include "operate/actions/ordered_imports.hpp"
#include "operate/actions/shop_overrides.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

// Pausing, resuming, waiving, snoozing and rolling back.

static ShopStatus status_now(Visit& visit) {
  return status_of(visit.store(), visit.settings(), visit.shop(), visit.now);
}

/// The end of the time that the form's `hours` give.
static Time end_of(const Visit& visit) {
  constexpr std::int64_t most_hours = std::int64_t{24} * 31;
  const auto hours = parse_integer(visit["hours"]);
  if (!hours || hours < 0 || hours > most_hours) {
    throw PageError(400, "Choose for how long.");
  }
  return visit.now + std::chrono::hours(*hours);
}

Preview preview_pause(Visit& visit) {
  const ShopStatus status = status_now(visit);
  return {"Pause " + status.shop,
          "Pause it",
          {status.is_pushed ? "Its pushes are refused until someone resumes it."
                            : "Its feed is not imported until someone resumes it.",
           fmt::format("What it has online stays there{}: {}.",
                       status.expires_at() ? " until it expires on " + visit.when(*status.expires_at()) : "",
                       counted(status.online, "record"))}};
}

ActionNotice pause_shop(Visit& visit) {
  set_paused(visit.store(), visit.shop(), true, visit.signature(), visit.now);
  return {"The shop is paused."};
}

Preview preview_resume(Visit& visit) {
  const ShopStatus status = status_now(visit);
  return {"Resume " + status.shop,
          "Resume it",
          {status.is_pushed ? "It may push again."
                            : "The next round imports its feed as it is now. After a rollback, make sure "
                              "first that the feed is mended."}};
}

ActionNotice resume_shop(Visit& visit) {
  set_paused(visit.store(), visit.shop(), false, visit.signature(), visit.now);
  return {"The shop is resumed. Its offers stay as they are until its next import."};
}

Preview preview_snooze(Visit& visit) {
  return {"Snooze the alerts of " + visit.shop(),
          "Snooze them",
          {"No mail goes out about this shop for that long. Its imports and guards go on as usual.",
           "What is still wrong afterwards is told then."},
          {},
          PageData().flag("asks_hours", true)};
}

ActionNotice snooze_shop(Visit& visit) {
  snooze(visit.store(), visit.shop(), end_of(visit), visit.signature(), visit.now);
  return {"The snooze is recorded."};
}

Preview preview_waive(Visit& visit) {
  const ShopStatus status = status_now(visit);
  PageList guards;
  for (const CodeInfo& info : all_codes()) {
    if (const Code code = code_named(info.name).value(); can_be_waived(code)) {
      guards.push_back(PageData()
                           .text("code", info.name)
                           .text("meaning", info.meaning)
                           .flag("holds_it_now", status.held && std::ranges::count(status.held->reasons, code,
                                                                                   &Reason::code) > 0));
    }
  }
  return {"Waive guards for " + status.shop,
          "Waive them",
          {"The guards that you tick do not hold this shop for that long, however large the change. This is "
           "for a change that the shop has announced.",
           status.held ? "The import that is held now is judged again in the next round."
                       : "No import of it is held now."},
          {},
          PageData().flag("asks_hours", true).list("guards", guards)};
}

ActionNotice waive_guards(Visit& visit) {
  std::vector<Code> codes;
  for (const CodeInfo& info : all_codes()) {
    if (!visit[fmt::format("guard:{}", info.name)].empty()) {
      codes.push_back(code_named(info.name).value());
    }
  }
  if (codes.empty()) {
    throw PageError(400, "Tick the guards to waive.");
  }
  waive(visit.store(), visit.shop(), codes, end_of(visit), visit.signature(), visit.now);
  return {"The waiver is recorded."};
}

static Report roll_back_as_asked(Visit& visit, const ImportOptions& options) {
  return roll_back(visit.store(), visit.settings(), visit.shop(), parse_integer(visit["id"]).value_or(0),
                   options);
}

Preview preview_rollback(Visit& visit) {
  const std::string shop = visit.shop();
  const Samples samples =
      sample_changes(visit.store(), shop, visit.import_options(),
                     [&](const ImportOptions& dry_run) { return roll_back_as_asked(visit, dry_run); });
  const Counts& counts = samples.counts;
  return {fmt::format("Roll {} back to run {}", shop, visit["id"]),
          "Roll back",
          {fmt::format("It is then as it was after that run: {} changed, {} removed and {} added.",
                       grouped(counts.changed), grouped(counts.removed), grouped(counts.added)),
           "The prices of the later runs leave the history. The shop is paused, or the next round would "
           "bring them back."},
          {},
          PageData().list("groups", sample_groups_of(visit, shop, samples))};
}

ActionNotice roll_shop_back(Visit& visit) {
  if (const Report report = roll_back_as_asked(visit, visit.import_options()); !is_accepted(report.outcome)) {
    throw RequestError("Nothing was rolled back. {}", report.reasons.front().message());
  }
  return {"The shop is rolled back, and paused. Resume it once its feed is mended."};
}

}  // namespace pricefeed::web
