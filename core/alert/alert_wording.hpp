#pragma once

#include <span>
#include <string>

#include "alert/mail.hpp"
#include "alert/shop_health.hpp"
#include "inspect/suspects.hpp"

namespace pricefeed {

/// A shop's withheld offers, or the first of them.
struct WithheldList {
  std::string shop;
  std::int64_t count = 0;
  std::vector<Suspect> examples;
};

/// The wording of alerts. Each ShopHealth holds only the troubles that the letter is about.
class AlertWording {
 public:
  /// `program` is how the operator calls pricefeed, with --config if that is needed.
  AlertWording(std::string program, cctz::time_zone zone) : program_(std::move(program)), zone_(zone) {}

  Letter opened(std::span<const ShopHealth> shops) const;
  Letter recovered(std::span<const ShopHealth> shops) const;
  Letter digest(std::span<const ShopHealth> shops, std::span<const WithheldList> withheld) const;

  /// A letter to a shop names no command, setting or path.
  Letter opened_for_shop(const ShopHealth& health) const;
  static Letter recovered_for_shop(const ShopHealth& health);
  static Letter withheld_for_shop(const WithheldList& withheld);

 private:
  std::string sections(std::span<const ShopHealth> shops) const;
  std::string section(const ShopHealth& health) const;
  std::string what_is_online(const ShopHealth& health) const;

  std::string program_;
  cctz::time_zone zone_;
};

/// What the hook is given. `event` is "opened", "resolved" or "test".
std::string hook_json(std::string_view event, const ShopHealth& health, const Reason* reason, Time now);

}  // namespace pricefeed
