#pragma once

#include <array>
#include <optional>
#include <string>

#include "model/report.hpp"

namespace pricefeed {

/// Who steps in, and why.
struct Signature {
  std::string who;
  std::string note{};
};

enum class Action : std::uint8_t {
  approve,
  remove,
  rollback,
  block,
  unblock,
  pause,
  resume,
  waive,
  snooze,
  import,
  match_pin,
  match_forbid,
  match_clear,
  match_undo,
  match_create,
  match_ignore,
  match_discard,
  edit,
  product_edit,
  product_merge,
  undo,  ///< Of a block or a release.
  move_out,
  move_in,
};

/// The command that does it, which is also how it is stored.
inline constexpr auto action_names = std::to_array<std::string_view>(
    {"approve",      "remove",        "rollback",     "block",        "unblock",       "pause",
     "resume",       "waive",         "snooze",       "import",       "match pin",     "match forbid",
     "match clear",  "match undo",    "match create", "match ignore", "match discard", "edit",
     "product edit", "product merge", "undo",         "move-out",     "move-in"});

constexpr std::string_view name_of(Action action) {
  return action_names.at(static_cast<std::size_t>(action));
}

/// Something that an operator did to a shop or an offer.
struct Override {
  Action action{};
  Signature by{};
  Time time{};
  std::string offer{};
  std::string detail{};  ///< The codes that were waived, or the run that was put back.
  std::optional<Time> until{};
  std::optional<RunId> run{};  ///< The run that it made.

  std::int64_t number = 0;  ///< The store fills this in.
};

}  // namespace pricefeed
