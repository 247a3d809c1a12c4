#include <algorithm>

#include <fmt/core.h>

#include "base/json/json.hpp"
#include "base/os/worker.hpp"
#include "base/text/wording.hpp"
#include "model/request_error.hpp"
#include "operate/actions/shop_editing.hpp"
#include "operate/inspect/override_words.hpp"
#include "operate/onboard/check.hpp"
#include "store/operator/shop_edits.hpp"
#include "web/form_words.hpp"
#include "web/mapping_changes.hpp"
#include "web/pages.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

// Adding a shop, editing its mapping, reverting an edit, and settling a doubt. The mapping's form is sent
// again and again for a preview, and is saved only as it was last previewed.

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

struct TriedSettings {
  Check check;
  Samples samples;
};

/// Fetches the shop's feed, and runs it dry under those settings. A new shop has no offers to compare with,
/// so its first ones are also read `unmapped`.
TriedSettings try_changes(Visit& visit, const ShopSettings& changed, const ShopSettings* unmapped = nullptr) {
  auto kept = changed.is_pushed ? newest_kept_feed(visit.store(), changed.id) : std::nullopt;
  if (!kept && changed.is_pushed) {
    return {{.report = refused(changed.id, visit.now,
                               {Code::file_unreadable,
                                "The shop pushes single records, so there is no feed to try this on."})},
            {}};
  }
  TriedSettings trial;
  trial.samples =
      sample_changes(visit.store(), changed.id, visit.import_options(), [&](const ImportOptions& options) {
        trial.check = check_feed(visit.store(), changed, options,
                                 kept ? FeedToCheck(std::move(*kept)) : from::Source{}, unmapped);
        return trial.check.report;
      });
  return trial;
}

/// Saves the changes, and imports the shop with them unless it is paused or pushes.
ActionNotice save_and_import(Visit& visit, ShopEditor& editor, const std::string& shop,
                             const SettingChanges& changes, std::string_view what = "saved") {
  const std::string words = fmt::format("The settings of {} are {}.", shop, what);
  constexpr std::int64_t runs_looked_at = 3;
  editor.save(changes, visit.signature(), visit.now);
  const FeedState feed = visit.store().feeds().state_of(shop);
  const ShopPointer own = reloaded_settings(visit, shop)->find(shop);
  if (!own || own->is_pushed || feed.paused) {
    return {
        .words = fmt::format(
            "{}{}", words,
            feed.paused ? " The shop is paused, so its offers stay as they are until you resume it." : ""),
        .page = shop_link(shop)};
  }
  Report report = import_feed(visit.store(), *own, visit.import_options());
  visit.tell_alerts_of(shop);
  // The round takes up new settings at once, and may have come first.
  for (const Report& run : visit.store().runs().recent(feed.key, runs_looked_at)) {
    if (report.outcome == Outcome::unchanged && run.time >= visit.now) {
      report = run;
    }
  }
  return {.words =
              fmt::format("{} {}", words,
                          is_accepted(report.outcome)
                              ? "The offers that they give are online."
                              : fmt::format("The offers that they give are not online yet: the import is {}.",
                                            name_of(report.outcome))),
          .page = link("/shop", {{"shop", shop}, {"ran", report.run ? std::to_string(*report.run) : ""}})};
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

Hash digest_of_changes(const SettingChanges& changes) {
  return hash_of(
      joined(changes, "\n", [](const auto& change) { return change.first + "=" + change.second; }));
}

/// Stands for what a form says about one key.
/// What a remedy's button carries.
SettingChanges remedy_in(const std::string& json) {
  SettingChanges changes;
  try {
    for (const Json& member : Json::parse(json).items) {
      changes[member.key] = member.text;
    }
  } catch (const std::invalid_argument&) {
    throw PageError(400, "The form is damaged.");
  }
  return changes;
}

/// A new shop must not get what an earlier one has left.
void check_is_free(Visit& visit, const std::string& shop, const ShopEditor& editor) {
  for (const std::string& other : visit.settings().ids()) {
    if (ascii_lower(other) == ascii_lower(shop)) {
      throw SettingsError("There is a shop {} already. Choose another id.", other);
    }
  }
  if (editor.has_file() || !editor.edits().empty() || visit.store().feeds().state_of(shop).offers > 0 ||
      std::ranges::count(visit.backend.tokens.all(), shop, &Grant::shop) > 0) {
    throw SettingsError(
        "The id {} still has offers, settings or tokens of an earlier shop. Choose another, or have the "
        "site's operator remove that shop.",
        shop);
  }
}

/// Adds the shop's earlier edits, each with the way back.
void add_edit_log(Visit& visit, const std::string& shop, PageData& page) {
  ShopEdits edits(visit.store());
  const ListPage list(visit, "edits", 10);
  std::vector<Override> entries =
      edits.log(visit.store().feeds().state_of(shop).key, list.size() + 1, list.offset());
  const PageData pager = list.cut(entries);
  page.section("edit_pages", visit.body == nullptr ? std::optional(pager) : std::nullopt);
  page.list("edits", entries, [&](const Override& entry) {
    return PageData()
        .text("time", visit.when(entry.time))
        .text("who", entry.by.who)
        .text("note", entry.by.note)
        .list("lines", change_lines(edits.changes_of(entry.number)))
        .text("revert_link", step_link("revert", shop, std::to_string(entry.number)));
  });
}

HttpResponse mapping_page(Visit& visit, const std::string& shop, bool is_new, PageData page,
                          unsigned status = 200) {
  page.text("shop", shop).text("shop_link", shop_link(shop)).flag("is_new", is_new);
  page.text("action", link("/mapping", {{"shop", is_new ? "" : shop}}));
  if (!is_new) {
    add_edit_log(visit, shop, page);
  }
  HttpResponse response = visit.show("mapping", is_new ? "Add a shop" : "Mapping of " + shop, page, status);
  response.headers.emplace_back("Cache-Control",
                                "private, no-cache");  // So the browser can go back to a preview.
  return response;
}

/// The form again, as it was sent, with what is wrong with it.
HttpResponse refused_form(Visit& visit, const std::string& shop, bool is_new, const MappingForm& form,
                          std::string_view why) {
  const ShopPointer own = is_new ? nullptr : visit.settings().find(shop);
  const Setting table = is_new ? edited_table({}, {}, visit.settings().site)
                               : ShopEditor(visit.store(), visit.settings(), shop).table();
  PageData page = mapping_inputs_of(form, own ? survey_kept_file(visit.store(), *own) : Check{}, table,
                                    visit.settings().site, form["sources"]);
  page.text("opened", form["opened"])
      .text("refusal", in_form_words(std::string(why)))
      .text("note", form["note"]);
  return mapping_page(visit, shop, is_new, page, 409);
}

HttpResponse preview_page(Visit& visit, const std::string& shop, bool is_new, const ShopEditor& editor,
                          const SettingChanges& typed, std::string_view warning) {
  const ShopSettings changed = editor.settings_after(typed);
  const Setting table = editor.table(typed);
  MappingForm form = MappingForm::of(table);
  for (const auto& [key, toml] : typed) {
    if (key.starts_with("fields.")) {
      form.add_field(key);
    }
  }
  const SettingChanges changes = changes_in(form, editor);
  SettingChanges of_reading = typed;
  std::erase_if(of_reading, [](const auto& change) {
    return change.first.starts_with("fields.") || change.first == "filter" || change.first == "rules";
  });
  const auto unmapped =
      is_new && of_reading != typed ? std::optional(editor.settings_after(of_reading)) : std::nullopt;
  const TriedSettings trial = try_changes(visit, changed, unmapped ? &*unmapped : nullptr);
  const bool can_save = !changes.empty() && (!is_new || trial.check.report.counts.offers > 0);

  PageData page = mapping_inputs_of(
      form, trial.check.fields.empty() ? survey_kept_file(visit.store(), changed) : trial.check, table,
      visit.settings().site, visit["sources"]);
  page.text("opened", stamps_of_settings(editor))
      .flag("is_paused", visit.store().feeds().state_of(shop).paused)
      .text("note", visit["note"]);
  page.text("previewed", can_save ? std::to_string(digest_of_changes(changes)) : "")
      .list("changes", change_lines(changes));
  page.text("warning", warning)
      .list("groups", is_new ? PageList() : sample_groups_of(visit, shop, trial.samples));
  return mapping_page(visit, shop, is_new,
                      page.section("result", check_result_of(visit, trial.check, true, Remedies::offered)
                                                 .text("proposed", "")
                                                 .section("source", {})));
}

}  // namespace

HttpResponse show_add_shop(Visit& visit) {
  const Setting blank = edited_table({}, {}, visit.settings().site);
  return mapping_page(visit, "", true,
                      mapping_inputs_of(MappingForm::of(blank), {}, blank, visit.settings().site));
}

HttpResponse show_mapping(Visit& visit) {
  const std::string shop = visit.shop();
  const ShopEditor editor(visit.store(), visit.settings(), shop);
  try {
    const Setting table = editor.table();
    const Check survey = survey_kept_file(visit.store(), editor.settings_after({}));
    PageData page = mapping_inputs_of(MappingForm::of(table), survey, table, visit.settings().site);
    return mapping_page(visit, shop, false, page.text("opened", stamps_of_settings(editor)));
  } catch (const SettingsError& error) {  // The way back is still open.
    return mapping_page(
        visit, shop, false,
        PageData().text("refusal",
                        visit.settings().has_settings(shop) ? error.what() : "The shop has no settings."));
  }
}

HttpResponse edit_mapping(Visit& visit) {
  const bool is_new = !visit["is_new"].empty();
  const std::string shop = is_new ? std::string(trim(visit["shop"])) : visit.shop();
  std::map<std::string, std::string> inputs;
  for (const auto& [name, value] : visit.body->fields) {
    if (find_invalid_utf8(name) != std::string::npos || find_invalid_utf8(value) != std::string::npos) {
      throw PageError(400, "The request is not valid UTF-8.");
    }
    inputs[name] = value;
  }
  const MappingForm form(std::move(inputs));
  try {
    ShopEditor editor(visit.store(), visit.settings(), shop);
    if (is_new) {
      check_is_free(visit, shop, editor);
    }
    SettingChanges changes = changes_in(form, editor);
    std::string warning = is_new ? "" : conflict_of(visit, shop, editor, changes);
    if (const std::string remedy = visit["remedy"]; !remedy.empty()) {
      changes = editor.changes_for(remedy_in(remedy), changes);
    } else if (!visit["save"].empty() && warning.empty()) {
      if (visit["previewed"] == std::to_string(digest_of_changes(changes))) {
        return tell(visit, save_and_import(visit, editor, shop, changes));
      }
      warning = "You changed more after the preview, so nothing was saved. This is the new preview.";
    }
    return preview_page(visit, shop, is_new, editor, changes, warning);
  } catch (const RequestError& error) {
    return refused_form(visit, shop, is_new, form, error.what());
  } catch (const SettingsError& error) {
    return refused_form(visit, shop, is_new, form, error.what());
  }
}

Preview preview_revert(Visit& visit) {
  const std::string shop = visit.shop();
  const ShopEditor editor(visit.store(), visit.settings(), shop);
  const SettingChanges changes = editor.changes_back_to(parse_integer(visit["id"]).value_or(0));
  if (changes.empty()) {
    throw RequestError("The settings of {} are as they were then.", shop);
  }
  Preview preview{fmt::format("Put back the earlier settings of {}", shop), "Put them back",
                  change_lines(changes)};
  for (const Override& later :
       ShopEdits(visit.store()).log(visit.store().feeds().state_of(shop).key, INT64_MAX)) {
    if (later.number > parse_integer(visit["id"])) {
      preview.effects.push_back(fmt::format("That also undoes the later edit of {} {}.", later.detail,
                                            signed_on(later, visit.settings().site.zone())));
    }
  }
  if (!editor.has_file() && changes == editor.changes_back_to(0)) {
    preview.effects.emplace_back(
        "The shop then has no settings, and is no longer imported. Its offers stay online until they "
        "expire.");
    return preview;
  }
  const TriedSettings trial = try_changes(visit, editor.settings_after(changes));
  const Report& report = trial.check.report;
  preview.effects.push_back(fmt::format(
      "{} {}{}",
      visit.store().feeds().state_of(shop).paused ? "The feed is imported once you resume the shop."
                                                  : "The feed is imported at once.",
      verdict_of(report, true),
      is_accepted(report.outcome)
          ? ""
          : " So the earlier offers are not online yet afterwards, for the reasons below."));
  preview.more.list("reasons", reasons_of(visit, report.reasons))
      .list("groups", sample_groups_of(visit, shop, trial.samples));
  return preview;
}

ActionNotice revert(Visit& visit) {
  ShopEditor editor(visit.store(), visit.settings(), visit.shop());
  return save_and_import(visit, editor, visit.shop(),
                         editor.changes_back_to(parse_integer(visit["id"]).value_or(0)), "back as they were");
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
      return tell(visit, save_and_import(visit, editor, shop, editor.changes_for(remedy->settings)));
    }
  }
  throw RequestError(
      "Nothing was changed. {}",
      now.outcome == Outcome::failed
          ? now.reasons.front().what
          : "The feed no longer raises that doubt. The shop's next import shows how it is now.");
}

}  // namespace pricefeed::web
