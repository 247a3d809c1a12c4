#pragma once

#include <string>

#include "operate/actions/shop_editing.hpp"
#include "web/mapping_form.hpp"
#include "web/visit.hpp"

// What a sent mapping form changes, when a colleague may have saved since it was opened.
namespace pricefeed::web {

/// The stamps of the shop's present settings and conditions. A form carries them as `opened`.
std::string stamps_of_settings(const ShopEditor& editor);

/// Where the form differs from the shop's present settings. What it still says as when it was opened is no
/// change, so it does not undo a colleague's edit.
SettingChanges changes_in(const MappingForm& form, const ShopEditor& editor);

/// Says who has changed the settings since the form was opened; empty if no one has.
std::string conflict_of(Visit& visit, const std::string& shop, const ShopEditor& editor,
                        const SettingChanges& changes);

}  // namespace pricefeed::web
