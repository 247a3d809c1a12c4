#include <cstdlib>
#include <map>

#include <CLI/CLI.hpp>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "model/request_error.hpp"
#include "os/build_info.hpp"
#include "os/identity.hpp"
#include "os/log.hpp"
#include "store/store.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

constexpr auto commands =
    std::array{import_command,       daemon_command,       check_command,        add_command,
               status_command,       explain_command,      history_command,      approve_command,
               waive_command,        rollback_command,     block_command,        unblock_command,
               match_review_command, match_pin_command,    match_forbid_command, match_clear_command,
               match_export_command, match_load_command,   export_command,       pause_command,
               resume_command,       remove_command,       config_command,       alert_test_command,
               alert_snooze_command, token_create_command, token_list_command,   token_revoke_command,
               backup_command,       verify_command,       upgrade_command,      reference_command};

constexpr const char* footer =
    "Results go to standard output, and logs to standard error.\n"
    "Exit status: 0 fine; 1 a feed was held, rejected or failed, or the database is damaged; 2 a wrong call "
    "or\n"
    "wrong settings.\n"
    "`pricefeed COMMAND --help` tells more.";

void add_argument(CLI::App& app, const Argument& argument) {
  CLI::Option* option = std::visit(
      [&]<class Target>(Target* target) {
        if constexpr (std::same_as<Target, bool>) {
          return app.add_flag(argument.name, *target, argument.help);
        } else {
          return app.add_option(argument.name, *target, argument.help);
        }
      },
      argument.target);
  option->required(argument.required);
  if (argument.name.starts_with('-')) {  // Or `--reason X acme` would take the shop for a reason.
    option->allow_extra_args(false);
  }
  if (argument.choices.size() > 5) {
    option->check(CLI::IsMember(argument.choices).description(""));
  } else if (!argument.choices.empty()) {
    option->check(CLI::IsMember(argument.choices));
  }
}

CLI::App* add_parser(CLI::App& app, const Usage& usage) {
  CLI::App* parent = &app;
  const std::size_t space = usage.name.find(' ');
  if (space != std::string::npos) {
    const std::string group = usage.name.substr(0, space);
    const auto groups = app.get_subcommands([&](CLI::App* known) { return known->get_name() == group; });
    parent = groups.empty() ? app.add_subcommand(group)->require_subcommand(1) : groups.front();
    parent->description((groups.empty() ? "" : parent->get_description() + ", ") + "`" + usage.name + "`");
  }
  CLI::App* command =
      parent->add_subcommand(usage.name.substr(space + 1), usage.summary)->footer(usage.notes);
  for (const Argument& argument : usage.arguments) {
    add_argument(*command, argument);
  }
  return command;
}

std::string complaint_about(const CLI::App& app, const CLI::ParseError& error) {
  if (!app.get_subcommands().empty() || app.remaining().empty()) {
    return error.what();
  }
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    names.push_back(command->get_name());
  }
  const std::string word = app.remaining().front();
  return "There is no " + (word.starts_with('-')
                               ? "option " + word
                               : "command \"" + word + "\"; did you mean " + nearest(word, names));
}

Exit parse_and_run(int argc, char** argv) {
  CLI::App app("Imports shops' price feeds, and publishes only what passes its guards.", "pricefeed");
  app.fallthrough()->require_subcommand(1)->footer(footer);
  app.set_version_flag("--version", "pricefeed " + std::string(build_info::version()));

  const char* from_environment = std::getenv("PRICEFEED_CONFIG");
  std::string config =
      from_environment != nullptr && *from_environment != 0 ? from_environment : default_config.data();
  Invocation invocation;
  const CLI::Option* named =
      app.add_option("--config", config,
                     "The settings; else $PRICEFEED_CONFIG or /etc/pricefeed/pricefeed.toml")
          ->type_name("FILE");
  app.add_flag("--json", invocation.json, "Print JSON Lines");

  std::map<const CLI::App*, std::unique_ptr<Command>> by_parser;
  for (const auto& make : commands) {
    auto command = make();
    const CLI::App* parser = add_parser(app, command->usage());
    by_parser[parser] = std::move(command);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help_or_version) {
    return static_cast<Exit>(app.exit(help_or_version));
  } catch (const CLI::ParseError& error) {
    if (argc > 1) {
      throw RequestError(complaint_about(app, error) + ". See pricefeed --help.");
    }
    std::fputs(app.help().c_str(), stderr);
    return Exit::wrong_call;
  }
  invocation.config = config;
  invocation.user = user_name();
  invocation.config_was_named = named->count() > 0;
  const Exit exit = std::ranges::find_if(by_parser, [](const auto& entry) {
                      return entry.first->parsed();
                    })->second->run(invocation);
  flush_output();
  return exit;
}

}  // namespace

Exit run_command_line(int argc, char** argv) {
  log::start(log::Style::command);
  try {
    return parse_and_run(argc, argv);
  } catch (const OutputClosed&) {
    return Exit::fine;
  } catch (const std::exception& error) {
    log::error("", error.what());
    const bool wrong_call = dynamic_cast<const SettingsError*>(&error) != nullptr ||
                            dynamic_cast<const RequestError*>(&error) != nullptr ||
                            dynamic_cast<const UnknownFormat*>(&error) != nullptr;
    return wrong_call ? Exit::wrong_call : Exit::trouble;
  }
}

}  // namespace pricefeed::cli
