#include "operate/actions/shop_editing.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/os/log.hpp"
#include "base/text/text.hpp"
#include "model/request_error.hpp"
#include "store/fault.hpp"
#include "store/operator/shop_edits.hpp"

namespace pricefeed {

static std::int64_t last_edit_of(Store& store, const std::string& shop) {
  const std::vector<Override> last = ShopEdits(store).log(store.feeds().state_of(shop).key, 1);
  return last.empty() ? 0 : last.front().number;
}

std::map<std::string, Edits> read_stored_edits(const std::filesystem::path& state_dir) {
  std::optional<Store> store;
  try {
    if (std::filesystem::exists(StateFolder(state_dir).database())) {
      store.emplace(state_dir, Store::Access::read_edits);
    }
  } catch (const UnknownFormat&) {  // These two are told by whatever opens the database next.
    return {};
  } catch (const DatabaseFault&) {
    return {};
  } catch (const std::runtime_error& error) {
    log::warn("", fmt::format("settings that were made in the console are left out: {}", error.what()));
  }
  return store ? ShopEdits(*store).all() : std::map<std::string, Edits>();
}

ShopEditor::ShopEditor(Store& store, const Settings& settings, std::string shop)
    : store_(store),
      settings_(settings),
      shop_(std::move(shop)),
      last_edit_(last_edit_of(store, shop_)),
      edits_(ShopEdits(store).of(store.feeds().state_of(shop_).key, last_edit_ + 1)) {
  check_shop_id(shop_);
}

Setting ShopEditor::table(const SettingChanges& changes) const {
  Edits edits = edits_;
  for (const auto& [key, toml] : changes) {
    edits[key] = {toml};
  }
  std::erase_if(edits, [](const auto& edit) { return edit.second.toml.empty(); });
  return edited_table(read_shop_file(settings_, shop_), std::move(edits), settings_.site);
}

ShopSettings ShopEditor::settings_after(const SettingChanges& changes) const {
  return read_edited_shop(shop_, table(changes), settings_.site);
}

std::string ShopEditor::change_to(const std::string& key, const std::string& toml) const {
  check_editable(key);
  const auto file = read_shop_file(settings_, shop_);
  if (file && key == "url") {
    throw SettingsError("The address of a shop that has a file is set in that file.");
  }
  const Setting* in_file = file && !is_additive(key) ? setting_at(*file, key) : nullptr;
  return in_file == nullptr           ? toml
         : toml.empty()               ? std::string(unset_value)
         : toml == in_file->to_toml() ? ""
                                      : toml;
}

SettingChanges ShopEditor::changes_for(const SettingChanges& remedy, SettingChanges changes) const {
  for (const auto& [key, toml] : remedy) {
    const std::string so_far = changes.contains(key)  ? changes.at(key)
                               : edits_.contains(key) ? edits_.at(key).toml
                                                      : "";
    const auto items_of = [&name = key](const std::string& list) {
      return joined(parse_value(name, list, "console").as_list(), ", ", std::mem_fn(&Setting::to_toml));
    };
    changes[key] = change_to(key, is_additive(key) && !so_far.empty()
                                      ? fmt::format("[{}, {}]", items_of(so_far), items_of(toml))
                                      : toml);
  }
  return changes;
}

SettingChanges ShopEditor::changes_back_to(std::int64_t edit) const {
  SettingChanges changes;
  for (const auto& [key, value] : edits_) {
    changes[key] = "";
  }
  for (const auto& [key, value] : ShopEdits(store_).of(store_.feeds().state_of(shop_).key, edit)) {
    changes[key] = value.toml;
  }
  std::erase_if(changes, [&](const auto& change) {
    return edits_.contains(change.first) && edits_.at(change.first).toml == change.second;
  });
  return changes;
}

void ShopEditor::save(const SettingChanges& changes, const Signature& by, Time now) {
  if (changes.empty()) {
    throw RequestError("That would change none of the settings of {}.", shop_);
  }
  // Edits can be taken back whatever is wrong. A shop without a file is gone when all are.
  if (std::ranges::any_of(changes, [](const auto& change) { return !change.second.empty(); }) ||
      (!has_file() && changes != changes_back_to(0))) {
    settings_after(changes);
  }
  Transaction transaction = store_.write(Store::Durability::full);
  if (last_edit_ != last_edit_of(store_, shop_)) {
    throw RequestError("Someone has edited the settings of {} since you saw them, so nothing was saved.",
                       shop_);
  }
  const std::string keys = joined(changes, ", ", [](const auto& change) { return change.first; });
  const FeedKey feed = store_.feeds().create(shop_).key;
  ShopEdits(store_).add(
      store_.overrides().add(feed, {.action = Action::edit, .by = by, .time = now, .detail = keys}), changes);
  transaction.commit();
  File::open_or_create(store_.folder().reload_request());
}

}  // namespace pricefeed
