#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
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

struct Usage {
  std::string name;  ///< "import", or "alert test".
  std::string summary;
  std::vector<Argument> arguments{};
  std::string notes{};
};

inline constexpr std::string_view default_config = "/etc/pricefeed/pricefeed.toml";

/// What all commands take.
struct Invocation {
  std::filesystem::path config;
  bool config_was_named = false;  ///< On the command line, so that a suggested command needs it too.
  bool json = false;
  std::string user;  ///< Who called, for the record.

  Settings load() const;

  /// Loads the settings for a command that changes the state. Root goes on as the state folder's owner.
  Settings load_to_write() const;

  /// A command to suggest, such as "pricefeed approve acme".
  std::string command(std::string_view words) const;
};

class Command {
 public:
  virtual ~Command() = default;
  virtual Usage usage() = 0;
  virtual Exit run(const Invocation& invocation) = 0;
};

std::unique_ptr<Command> import_command();
std::unique_ptr<Command> check_command();
std::unique_ptr<Command> add_command();
std::unique_ptr<Command> explain_command();
std::unique_ptr<Command> history_command();
std::unique_ptr<Command> rollback_command();
std::unique_ptr<Command> block_command();
std::unique_ptr<Command> unblock_command();
std::unique_ptr<Command> waive_command();
std::unique_ptr<Command> daemon_command();
std::unique_ptr<Command> pause_command();
std::unique_ptr<Command> resume_command();
std::unique_ptr<Command> remove_command();
std::unique_ptr<Command> backup_command();
std::unique_ptr<Command> verify_command();
std::unique_ptr<Command> upgrade_command();
std::unique_ptr<Command> alert_test_command();
std::unique_ptr<Command> alert_snooze_command();
std::unique_ptr<Command> match_review_command();
std::unique_ptr<Command> match_pin_command();
std::unique_ptr<Command> match_forbid_command();
std::unique_ptr<Command> match_clear_command();
std::unique_ptr<Command> match_export_command();
std::unique_ptr<Command> match_load_command();
std::unique_ptr<Command> token_create_command();
std::unique_ptr<Command> token_list_command();
std::unique_ptr<Command> token_revoke_command();
std::unique_ptr<Command> status_command();
std::unique_ptr<Command> approve_command();
std::unique_ptr<Command> export_command();
std::unique_ptr<Command> config_command();
std::unique_ptr<Command> reference_command();

/// Parses the arguments and runs the command that they name. What it throws is logged here.
Exit run_command_line(int argc, char** argv);

}  // namespace pricefeed::cli
