#include "web/shop_edits.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "operate/ordered_imports.hpp"
#include "os/worker.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

namespace {

/// Returns the settings once the daemon has taken up the shop's last edit.
std::shared_ptr<const Settings> reloaded_settings(Visit& visit, const std::string& shop) {
  const auto is_same = [](const auto& one, const auto& other) {
    return one.first == other.first && one.second.toml == other.second.toml;
  };
  for (int tries = 0; tries < 3000; ++tries) {
    auto settings = visit.backend.daemon.settings();
    if (std::ranges::equal(settings->edits_of(shop), ShopEditor(visit.store(), *settings, shop).edits(),
                           is_same)) {
      return settings;
    }
    sleep_for(std::chrono::milliseconds(20), visit.options().stop);
  }
  throw PageError(500, "The settings are saved, but the service has not taken them up. Its log says why.");
}

SettingChanges changes_to_revert(Visit& visit, const ShopEditor& editor) {
  return editor.changes_back_to(parse_integer(visit["id"]).value_or(0));
}

Preview preview_revert(Visit& visit) {
  const std::string shop = visit.shop();
  const ShopEditor editor(visit.store(), visit.settings(), shop);
  const SettingChanges changes = changes_to_revert(visit, editor);
  if (changes.empty()) {
    throw RequestError("The settings of {} are as they were then.", shop);
  }
  Preview preview{fmt::format("Put back the earlier settings of {}", shop),
                  "Put them back",
                  change_lines(changes),
                  {{"seen_edit", std::to_string(editor.last_edit())}}};
  if (!editor.has_file() && changes == editor.changes_back_to(0)) {
    preview.effects.emplace_back(
        "The shop then has no settings, and is no longer imported. Its offers stay online until they "
        "expire.");
    return preview;
  }
  const Trial trial = try_changes(visit, editor.settings_after(changes));
  preview.effects.push_back("The feed is imported at once. " + verdict_of(trial.check.report, true));
  preview.more.list("groups", sample_groups_of(visit, shop, trial.samples));
  return preview;
}

void revert(Visit& visit) {
  ShopEditor editor(visit.store(), visit.settings(), visit.shop());
  save_and_import(visit, editor, visit.shop(), changes_to_revert(visit, editor),
                  static_cast<std::int64_t>(visit.shown("seen_edit")));
}

}  // namespace

Trial try_changes(Visit& visit, const ShopSettings& changed) {
  auto kept = changed.is_pushed ? newest_kept_feed(visit.store(), changed.id) : std::nullopt;
  if (!kept && changed.is_pushed) {
    return {{.report = refused(changed.id, visit.now,
                               {Code::file_unreadable,
                                "The shop pushes single records, so there is no feed to try this on."})},
            {}};
  }
  Trial trial;
  trial.samples = sample_changes(visit.import_options(), [&](const ImportOptions& options) {
    trial.check =
        check_feed(visit.store(), changed, options, kept ? FeedToCheck(std::move(*kept)) : from::Source{});
    return trial.check.report;
  });
  return trial;
}

std::string save_and_import(Visit& visit, ShopEditor& editor, const std::string& shop,
                            const SettingChanges& changes, std::int64_t seen_edit) {
  constexpr std::int64_t runs_looked_at = 3;
  editor.save(changes, seen_edit, visit.signature(), visit.now);
  const FeedState feed = visit.store().feeds().state_of(shop);
  const ShopPointer own = reloaded_settings(visit, shop)->find(shop);
  if (!own || own->is_pushed || feed.paused) {
    return link("/shop", {{"shop", shop}, {"did", feed.paused ? "edit-paused" : "edit"}});
  }
  Report report = import_feed(visit.store(), *own, visit.import_options());
  visit.tell_alerts_of(shop);
  // The round takes up new settings at once, and may have come first.
  for (const Report& run : visit.store().runs().recent(feed.key, runs_looked_at)) {
    if (report.outcome == Outcome::unchanged && run.time >= visit.now) {
      report = run;
    }
  }
  return link("/shop",
              {{"shop", shop}, {"did", "edit"}, {"ran", report.run ? std::to_string(*report.run) : ""}});
}

std::vector<std::string> change_lines(const SettingChanges& changes) {
  std::vector<std::string> lines;
  for (const auto& [key, toml] : changes) {
    lines.push_back(toml.empty()          ? key + " is no longer set in the console"
                    : toml == unset_value ? key + " in the shop's file no longer counts"
                                          : fmt::format("{} = {}", key, printable(toml, 1000)));
  }
  return lines;
}

HttpResponse settle_doubt(Visit& visit) {
  const std::string shop = visit.shop();
  ShopEditor editor(visit.store(), visit.settings(), shop);
  // The shop may have mended its feed since, and then the remedy would spoil it.
  Report now = try_changes(visit, editor.settings_after({})).check.report;
  std::ranges::move(now.doubts, std::back_inserter(now.reasons));
  for (const Reason& doubt : now.reasons) {
    if (const auto remedy = std::ranges::find(doubt.remedies, visit["remedy"], button_value);
        remedy != doubt.remedies.end()) {
      return redirect(
          save_and_import(visit, editor, shop, editor.changes_for(remedy->settings), editor.last_edit()));
    }
  }
  throw RequestError(
      "Nothing was changed. {}",
      now.outcome == Outcome::failed
          ? now.reasons.front().what
          : "The feed no longer raises that doubt. The shop's next import shows how it is now.");
}

std::span<const OverrideStep> settings_steps() {
  static constexpr std::array steps{
      OverrideStep{"revert", preview_revert, revert, [](Visit& visit) { return shop_link(visit["shop"]); }}};
  return steps;
}

}  // namespace pricefeed::web
