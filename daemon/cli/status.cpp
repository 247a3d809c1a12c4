#include "operate/inspect/status.hpp"

#include <algorithm>

#include "base/os/log.hpp"
#include "cli/report_text.hpp"
#include "model/report_json.hpp"
#include "operate/inspect/verify.hpp"

namespace pricefeed::cli {
namespace {

constexpr std::int64_t runs_shown = 10;

JsonObject json_of(const ShopStatus& status) {
  const FeedState& feed = status.feed;
  const bool is_catalog = status.shop == catalog_id;
  JsonObject object;
  object.text("shop", status.shop).text("name", status.name).text("state", name_of(status.state));
  object.text("outcome", status.last || status.made_products > 0 ? status.outcome_name() : "")
      .number("run", feed.last_run);
  object.flag("paused", feed.paused)
      .time("snoozed_until", feed.snoozed_until > system_now() ? feed.snoozed_until : std::nullopt);
  object.list("waivers", status.waivers, override_json);
  object.number("held_run", status.held ? status.held->run : std::nullopt);
  object.list("reasons", troubles_of(status, system_now()), reason_json);
  object.list("warnings", status.last ? status.last->warnings : std::vector<Warning>(), warning_json);
  object.number("offers", feed.offers).number("online", status.online).number("matched", feed.matched);
  object.number("unmatched", is_catalog ? 0 : feed.offers - feed.matched);
  is_catalog ? void(object.number("made_products", status.made_products)) : void();
  object.time("last_success", feed.confirmed_at)
      .time("last_change", feed.changed_at)
      .time("expires_at", status.expires_at());
  return object;
}

void print_overview(const std::vector<ShopStatus>& shops, Time now) {
  Table table({"SHOP", "OUTCOME", ">ONLINE", ">MATCHED", "LAST SUCCESS", "NOTES"});
  for (const ShopStatus& status : shops) {
    const std::string codes = codes_of(troubles_of(status, system_now()));
    const std::string remarks = remarks_on(status, now);
    table.add({{printable(status.shop)},
               status.last
                   ? Table::Cell{std::string(name_of(status.last->outcome)), colour_of(status.last->outcome)}
                   : Table::Cell{std::string(status.outcome_name())},
               {grouped(status.online)},
               {status.shop == catalog_id ? "" : grouped(status.feed.matched)},
               {ago(status.feed.confirmed_at, now)},
               {codes + (codes.empty() || remarks.empty() ? "" : "; ") + remarks}});
  }
  table.print();
}

void print_details(const ShopStatus& status, const std::vector<Report>& runs, const Invocation& invocation,
                   const cctz::time_zone& zone) {
  if (const auto reasons = troubles_of(status, system_now()); !reasons.empty()) {
    print_line();
    print_reasons(reasons);
  }
  if (status.held) {
    print_line("    To publish it: " +
               invocation.command(fmt::format("approve {} --run {}", status.shop, *status.held->run)));
  }
  const auto has_other_fields = [](const Report& run) {
    return !run.new_fields.empty() || !run.vanished_fields.empty();
  };
  if (const auto run = std::ranges::find_if(runs, has_other_fields); run != runs.end()) {
    print_line("\nIn run {}", *run->run);
    print_field_changes(*run);
  }
  if (status.last && !status.last->warnings.empty()) {
    print_line("\nWarnings");
    print_warnings(status.last->warnings);
  }
  if (runs.empty()) {
    return;
  }
  print_line();
  Table table({">RUN", "TIME", "OUTCOME", "RESULT"});
  for (const Report& run : runs) {
    const std::string codes =
        run.waived.empty() ? codes_of(run.reasons) : "in spite of " + codes_of(run.waived);
    const std::string counts = summary_of(run);
    table.add({{std::to_string(*run.run)},
               {local_text(run.time, zone)},
               {std::string(name_of(run.outcome)), colour_of(run.outcome)},
               {counts + (counts.empty() || codes.empty() ? "" : "; ") + codes}});
  }
  table.print();
}

bool is_wanted(const ShopStatus& status, std::optional<Outcome> outcome, std::optional<Code> code) {
  return (!outcome || (status.last && status.last->outcome == outcome) ||
          (status.held && outcome == Outcome::held)) &&
         (!code || std::ranges::count(troubles_of(status, system_now()), *code, &Reason::code) > 0 ||
          (status.last && std::ranges::count(status.last->warnings, *code, &Warning::code) > 0));
}

}  // namespace

Exit show_status(const Invocation& invocation, const Settings& settings, const std::string& shop,
                 std::optional<Outcome> outcome, std::optional<Code> code) {
  Store store(settings.site.state_dir, Store::Access::read);
  const Time now = system_now();
  const std::vector<Reason> damage = database_troubles(store);
  for (const Reason& fault : damage) {
    log::error("", fault.message());
  }
  if (!shop.empty()) {
    require_known(store, settings, shop);
  }
  auto shops =
      shop.empty() ? statuses(store, settings, now) : std::vector{status_of(store, settings, shop, now)};
  std::erase_if(shops, [&](const ShopStatus& status) { return !is_wanted(status, outcome, code); });

  std::vector<Report> runs;
  std::vector<Override> overrides;
  if (!shop.empty() && !shops.empty()) {
    runs = store.runs().recent(shops[0].feed.key, runs_shown);
    overrides = store.overrides().recent(shops[0].feed.key, std::nullopt, 20);
  }
  if (invocation.json) {
    for (const ShopStatus& status : shops) {
      JsonObject object = json_of(status);
      if (!shop.empty()) {
        object.list("runs", runs, [](const Report& run) { return to_json(run); });
        object.list("overrides", overrides, override_json);
      }
      print_line(object.str());
    }
  } else if (shops.empty()) {
    print_line("No shop to show.");
  } else {
    print_overview(shops, now);
    if (!shop.empty()) {
      print_details(shops[0], runs, invocation, settings.site.zone());
      print_overrides("Waivers in force", shops[0].waivers, settings.site.zone());
      print_overrides("Overrides", overrides, settings.site.zone());
    }
  }
  if (const auto trouble = sink_trouble(store, settings.site, now); trouble && shop.empty()) {
    flush_output();
    log::warn("", trouble->message());
  }
  for (const Reason& alert :
       shop.empty() && damage.empty() ? other_site_alerts(store, {}) : std::vector<Reason>()) {
    flush_output();
    log::warn("", "an alert is open: " + alert.message());
  }
  return fine_if(damage.empty());
}

Exit status_command(Invocation& invocation) {
  std::string shop;
  std::string outcome;
  std::string reason;
  std::vector<std::string> codes;
  for (const CodeInfo& info : all_codes()) {
    codes.emplace_back(info.name);
  }
  invocation.parse(
      {{"shop", &shop, "One shop, or `catalog`"},
       {"--outcome",
        &outcome,
        "Only shops with this outcome",
        false,
        {"published", "unchanged", "held", "rejected", "failed"}},
       {"--reason", &reason, "Only shops with this reason or warning, such as size_shrunk", false, codes}});

  return show_status(invocation, invocation.load(), shop, outcome_named(outcome), code_named(reason));
}

}  // namespace pricefeed::cli
