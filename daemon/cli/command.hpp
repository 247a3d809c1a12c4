#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/json/json_writer.hpp"
#include "cli/terminal.hpp"
#include "model/override.hpp"
#include "model/request_error.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed::cli {

enum class Exit : std::uint8_t {
  fine = 0,
  trouble = 1,  ///< A feed was held, rejected or failed.
  wrong_call = 2,
};

inline Exit fine_if(bool went_well) {
  return went_well ? Exit::fine : Exit::trouble;
}

/// A flag, option or positional argument. Only command_line.cpp pays for compiling CLI11.
struct Argument {
  std::string name;  ///< "--full", or "shop" for a positional one.
  std::variant<bool*, std::string*, std::vector<std::string>*, std::optional<std::int64_t>*> target;
  std::string help;
  bool required = false;
  std::vector<std::string> choices{};
};

inline constexpr std::string_view default_config = "/etc/pricefeed/pricefeed.toml";

/// The settings, and the database that they name.
struct Workspace {
  /// If `only_shop` is not empty, it must name a shop: a misspelt one must not look like one without offers.
  Workspace(Settings loaded, Store::Access access, const std::string& only_shop);

  Settings settings;
  Store store;
};

/// What all commands take.
struct Invocation {
  std::filesystem::path config;
  bool config_was_named = false;  ///< On the command line, so that a suggested command needs it too.
  bool json = false;
  bool yes = false;
  Signature by;  ///< Who called and why, for the record.

  Argument note_argument() { return {"--note", &by.note, "Why, for the record"}; }
  Argument yes_argument() { return {"-y,--yes", &yes, "Do not ask on a terminal"}; }

  /// Reads the command line into the arguments' targets, and into the members above. `notes` end the
  /// command's help.
  void parse(const std::vector<Argument>& arguments, const std::string& notes = "") {
    reparse(arguments, notes);
  }
  std::function<void(const std::vector<Argument>&, const std::string&)> reparse;

  Settings load() const;

  /// Loads the settings for a command that changes the state. Root goes on as the state folder's owner.
  Settings load_to_write() const;

  Workspace open_to_read(const std::string& only_shop = "") const {
    return {load(), Store::Access::read, only_shop};
  }
  Workspace open_to_write(const std::string& only_shop = "") const {
    return {load_to_write(), Store::Access::write, only_shop};
  }

  /// Whether to have a change confirmed: a person is there, and has not given `--yes`.
  bool asks_first() const { return !yes && !json && is_interactive(); }

  /// How many rows to list. Without a `--limit`, that is `usual` for a person and all for JSON.
  std::size_t row_limit(std::optional<std::int64_t> limit, std::int64_t usual) const;

  void print_result(const JsonObject& object, std::string_view text) const {
    json ? print_line(object.str()) : print_line(text);
  }

  /// A command to suggest, such as "pricefeed approve acme".
  std::string command(std::string_view words) const;
};

/// The guards in a `--reason`, which may be repeated or hold a list with commas. Throws a RequestError.
std::vector<Code> guards_named(const std::vector<std::string>& reasons);

/// Throws a RequestError.
Time time_to_come(const std::string& duration_or_time, Time now, const cctz::time_zone& zone);

/// A command parses its arguments first, and then does its work. command_line.cpp has the table of them all.
using Command = Exit(Invocation& invocation);

Command import_command, daemon_command, check_command, add_command, status_command, explain_command,
    history_command, suspects_command, report_command, approve_command, waive_command, rollback_command,
    block_command, unblock_command, match_review_command, match_pin_command, match_forbid_command,
    match_clear_command, match_create_command, match_discard_command, match_ignore_command,
    match_accept_command, match_audit_command, match_export_command, match_load_command, product_edit_command,
    product_merge_command, export_command, pause_command, resume_command, remove_command, config_command,
    alert_test_command, alert_snooze_command, token_create_command, token_list_command, token_revoke_command,
    backup_command, move_out_command, move_in_command, verify_command, upgrade_command, reference_command;

/// Prints one shop's state. With an empty id, it prints all shops that have the outcome and the code.
Exit show_status(const Invocation& invocation, const Settings& settings, const std::string& shop,
                 std::optional<Outcome> outcome = {}, std::optional<Code> code = {});

/// Parses the arguments and runs the command that they name. What it throws is logged here.
Exit run_command_line(int argc, char** argv);

}  // namespace pricefeed::cli
