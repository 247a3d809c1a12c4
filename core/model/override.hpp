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

  // The store gives it these two.
  std::int64_t number = 0;
  std::int64_t position = 0;  ///< Of the last commit before it, which orders it among an offer's versions.
};

}  // namespace pricefeed
