#pragma once

#include <span>
#include <string>

#include "alert/case.hpp"
#include "alert/mail.hpp"

namespace pricefeed {

/// The wording of alerts. Each Case holds only the troubles that the letter is about.
class Letters {
 public:
  /// `program` is how the operator calls pricefeed, with --config if that is needed.
  Letters(std::string program, cctz::time_zone zone) : program_(std::move(program)), zone_(zone) {}

  Letter opened(std::span<const Case> cases) const;
  Letter recovered(std::span<const Case> cases) const;
  Letter digest(std::span<const Case> cases) const;

  /// These name no command, setting or path.
  Letter opened_for_shop(const Case& file) const;
  static Letter recovered_for_shop(const Case& file);

 private:
  std::string sections(std::span<const Case> cases) const;
  std::string section(const Case& file) const;
  std::string what_is_online(const Case& file) const;

  std::string program_;
  cctz::time_zone zone_;
};

/// What the hook is given. `event` is "opened", "resolved" or "test".
std::string hook_json(std::string_view event, const Case& file, const Reason* reason, Time now);

}  // namespace pricefeed
