#pragma once

#include <optional>
#include <string>

#include "model/report.hpp"

namespace pricefeed {

/// Who steps in, and why.
struct Signature {
  std::string who;
  std::string note{};
};

/// Something that an operator did to a shop or an offer.
struct Override {
  std::string action;  ///< The command: "approve", "block", ...
  Signature by{};
  Time time{};
  std::string offer{};
  std::string detail{};  ///< The codes that were waived, or the run that was put back.
  std::optional<Time> until{};
  std::optional<RunId> run{};  ///< That it made.
};

}  // namespace pricefeed
