#pragma once

#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

// Editing a shop's settings in the state, where the console keeps them.

/// The ReadEdits of a command. A database that cannot be opened gives none. No import commits without its
/// edits.
std::map<std::string, Edits> read_stored_edits(const std::filesystem::path& state_dir);

/// A shop's settings as they are stored now, and what changes would make of them.
class ShopEditor {
 public:
  ShopEditor(Store& store, const Settings& settings, std::string shop);

  /// The shop's last edit; 0 when it has had none.
  std::int64_t last_edit() const { return last_edit_; }
  const Edits& edits() const { return edits_; }
  bool has_file() const { return read_shop_file(settings_, shop_).has_value(); }
  /// The shop's file, with its edits and then the changes laid over it. Throws a SettingsError.
  Setting table(const SettingChanges& changes = {}) const;
  /// Throws a SettingsError when the changes would make the settings wrong.
  ShopSettings settings_after(const SettingChanges& changes) const;

  /// The change that leaves a key with that value, or with none when it is empty.
  std::string change_to(const std::string& key, const std::string& toml) const;
  /// Those changes, and a remedy's on top of them.
  SettingChanges changes_for(const SettingChanges& remedy, SettingChanges changes = {}) const;
  /// The changes that put back what the console had set before that edit. 0 takes back all.
  SettingChanges changes_back_to(std::int64_t edit) const;

  /// Stores the changes, and has a running daemon take them up. Throws a SettingsError for wrong settings,
  /// and a RequestError when someone has made another edit since this editor was made.
  void save(const SettingChanges& changes, const Signature& by, Time now);

 private:
  Store& store_;
  const Settings& settings_;
  std::string shop_;
  std::int64_t last_edit_ = 0;
  Edits edits_;
};

}  // namespace pricefeed
