#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "settings/settings.hpp"

namespace pricefeed::cli {

enum class Exit : std::uint8_t {
  fine = 0,
  trouble = 1,  ///< A feed was held, rejected or failed.
  wrong_call = 2,
};

/// A flag, option or positional argument. Only command_line.cpp pays for compiling CLI11.
struct Argument {
  std::string name;  ///< "--full", or "shop" for a positional one.
  std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<std::int64_t>*> target;
  std::string help;
  bool required = false;
  std::vector<std::string> choices{};
};

inline constexpr std::string_view default_config = "/etc/pricefeed/pricefeed.toml";

/// What all commands take.
struct Invocation {
  std::filesystem::path config;
  bool config_was_named = false;  ///< On the command line, so that a suggested command needs it too.
  bool json = false;
  std::string user;  ///< Who called, for the record.

  /// Reads the command line into the arguments' targets, and into the members above. `notes` end the
  /// command's help.
  void parse(const std::vector<Argument>& arguments, const std::string& notes = "") {
    reparse(arguments, notes);
  }
  std::function<void(const std::vector<Argument>&, const std::string&)> reparse;

  Settings load() const;

  /// Loads the settings for a command that changes the state. Root goes on as the state folder's owner.
  Settings load_to_write() const;

  /// A command to suggest, such as "pricefeed approve acme".
  std::string command(std::string_view words) const;
};

/// A command parses its arguments first, and then does its work. command_line.cpp has the table of them all.
using Command = Exit(Invocation& invocation);

Command import_command, daemon_command, check_command, add_command, status_command, explain_command,
    history_command, suspects_command, report_command, approve_command, waive_command, rollback_command,
    block_command, unblock_command, match_review_command, match_pin_command, match_forbid_command,
    match_clear_command, match_create_command, match_discard_command, match_ignore_command,
    match_accept_command, match_audit_command, match_export_command, match_load_command, export_command,
    pause_command, resume_command, remove_command, config_command, alert_test_command, alert_snooze_command,
    token_create_command, token_list_command, token_revoke_command, backup_command, verify_command,
    upgrade_command, reference_command;

/// Parses the arguments and runs the command that they name. What it throws is logged here.
Exit run_command_line(int argc, char** argv);

}  // namespace pricefeed::cli
