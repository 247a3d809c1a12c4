#pragma once

#include "web/parts.hpp"

namespace pricefeed::web {

/// What an override would do. The template `step` shows it, with the form that does it.
struct Preview {
  std::string title;
  std::string button;
  std::vector<std::string> effects;
  Pairs shown{};    ///< What the form carries about how things stood.
  PageData more{};  ///< Further fields of the form, and samples.
};

/// One kind of override.
struct OverrideStep {
  std::string_view name;
  Preview (*preview)(Visit&);

  /// Throws a RequestError when things are no longer as they were shown.
  void (*carry_out)(Visit&);

  /// The page that it is done from.
  std::string (*page)(Visit&);
};

inline std::string offer_page(Visit& visit) {
  return offer_link(visit.shop(), visit["id"]);
}

std::span<const OverrideStep> offer_steps();
std::span<const OverrideStep> shop_steps();
std::span<const OverrideStep> review_steps();
std::span<const OverrideStep> settings_steps();

}  // namespace pricefeed::web
