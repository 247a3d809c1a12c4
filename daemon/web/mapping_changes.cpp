#include "web/mapping_changes.hpp"

#include <algorithm>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "operate/inspect/override_words.hpp"
#include "store/operator/shop_edits.hpp"
#include "web/form_words.hpp"

namespace pricefeed::web {

static std::string stamp_of_setting(const std::string& key, const std::string& toml) {
  return fmt::format("{:x}", hash_of(toml, hash_of(key)));
}

std::string stamps_of_settings(const ShopEditor& editor) {
  const MappingForm form = MappingForm::of(editor.table());
  return joined(form.keys(), " ", [&](const std::string& key) {
    return stamp_of_setting(key, form.toml_of(key)) +
           joined(form.conditions_of(key), "",
                  [&](const auto& one) { return " " + stamp_of_setting(key, one); });
  });
}

static bool was_opened_with(const MappingForm& form, const std::string& key, const std::string& toml) {
  return form["opened"].find(stamp_of_setting(key, toml)) != std::string::npos;
}

/// The form's value of a key, with the conditions that a colleague has since added and without those removed.
static std::string merged_value(const MappingForm& form, const MappingForm& present, const std::string& key) {
  std::vector<std::string> own = form.conditions_of(key);
  const std::vector<std::string> theirs = present.conditions_of(key);
  if (form["opened"].empty() || (own.empty() && theirs.empty())) {
    return form.toml_of(key);
  }
  std::erase_if(own, [&](const std::string& one) {
    return was_opened_with(form, key, one) && std::ranges::count(theirs, one) == 0;
  });
  std::ranges::copy_if(theirs, std::back_inserter(own), [&](const std::string& one) {
    return !was_opened_with(form, key, one) && std::ranges::count(own, one) == 0;
  });
  return own.empty() ? "" : inline_list(own);
}

SettingChanges changes_in(const MappingForm& form, const ShopEditor& editor) {
  const MappingForm present = MappingForm::of(editor.table());
  SettingChanges changes;
  for (const std::string& key : form.keys()) {
    if (const std::string toml = merged_value(form, present, key);
        toml != present.toml_of(key) && !was_opened_with(form, key, form.toml_of(key))) {
      changes[key] = editor.change_to(key, toml);
    }
  }
  return changes;
}

std::string conflict_of(Visit& visit, const std::string& shop, const ShopEditor& editor,
                        const SettingChanges& changes) {
  const std::string opened = visit["opened"];
  if (opened.empty() || opened == stamps_of_settings(editor)) {
    return "";
  }
  const MappingForm present = MappingForm::of(editor.table());
  std::vector<std::string> contested;
  for (const auto& [key, toml] : changes) {
    opened.find(stamp_of_setting(key, present.toml_of(key))) ==
            std::string::npos&& present.conditions_of(key).empty()
        ? contested.push_back(key.starts_with("fields.") ? field_of(key) : std::string(label_of(key)))
        : void();
  }
  const auto last = ShopEdits(visit.store()).log(visit.store().feeds().state_of(shop).key, 1);
  return fmt::format(
      "The settings have changed since you opened the form, so nothing was saved.{} This preview has those "
      "changes and yours.{}",
      last.empty()
          ? ""
          : fmt::format(" The last edit here was {}.", signed_on(last.front(), visit.settings().site.zone())),
      contested.empty()
          ? ""
          : fmt::format(" Where you both changed the same, yours counts: {}.", listed(contested)));
}

}  // namespace pricefeed::web
