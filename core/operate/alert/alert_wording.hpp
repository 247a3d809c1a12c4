#pragma once

#include <span>
#include <string>

#include "operate/alert/mail.hpp"
#include "operate/alert/shop_health.hpp"
#include "operate/inspect/match_words.hpp"
#include "operate/inspect/suspects.hpp"
#include "settings/site_settings.hpp"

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
  AlertWording(std::string program, const SiteSettings& site);

  Letter opened(std::span<const ShopHealth> shops) const;
  Letter recovered(std::span<const ShopHealth> shops) const;
  Letter digest(std::span<const ShopHealth> shops, std::span<const WithheldList> withheld) const;

  /// A letter to a shop names no command, setting or path.
  Letter opened_for_shop(const ShopHealth& health) const;
  Letter recovered_for_shop(const ShopHealth& health) const;
  Letter withheld_for_shop(const ShopHealth& health, const WithheldList& withheld,
                           std::span<const Misfit> misfits) const;

 private:
  std::string sections(std::span<const ShopHealth> shops) const;
  std::string section(const ShopHealth& health) const;
  std::string what_is_online(const ShopHealth& health) const;

  /// Says who writes, and about which feed.
  std::string greeting(const ShopHealth& health) const;
  std::string subject_for_shop(const ShopHealth& health) const;

  /// Empty when the console is not served.
  std::string link_to(std::string_view purpose, std::string_view page, const std::string& shop = "") const;

  std::string program_;
  std::string site_name_;
  std::string console_;
  bool is_console_public_;
  cctz::time_zone zone_;
};

/// What the hook is given. `event` is "opened", "resolved" or "test".
std::string hook_json(std::string_view event, const ShopHealth& health, const Reason* reason, Time now);

}  // namespace pricefeed
