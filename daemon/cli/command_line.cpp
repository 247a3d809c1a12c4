#include <cstdlib>
#include <map>

#include <CLI/CLI.hpp>

#include "base/os/build_info.hpp"
#include "base/os/c_library.hpp"
#include "base/os/log.hpp"
#include "base/os/process.hpp"
#include "base/text/text.hpp"
#include "cli/command.hpp"

namespace pricefeed::cli {
namespace {

struct CommandEntry {
  std::string_view name;
  Command* run;
  const char* summary;
};

constexpr auto commands = std::to_array<CommandEntry>({
    {"import", import_command, "Run one round now: the catalogue, then the shops"},
    {"daemon", daemon_command, "Import on the schedule, send alerts, feed the sinks and serve the APIs"},
    {"check", check_command, "Show what a feed holds and what is wrong with it, and change nothing"},
    {"add", add_command, "Check a feed, and write its shop's file"},
    {"status", status_command, "Show each shop's state, or one shop's recent runs and warnings"},
    {"explain", explain_command, "Say why an offer is online or not, and where its values come from"},
    {"history", history_command, "Show an offer's versions, and its lowest price of the last 30 days"},
    {"suspects", suspects_command,
     "List the withheld offers, and those that other shops' prices speak against"},
    {"report", report_command, "Show each shop's freshness, incidents, match rate, GTINs and shipping costs"},
    {"approve", approve_command, "Publish a held feed, without a new download"},
    {"waive", waive_command, "Let an announced change past a guard, for a time"},
    {"rollback", rollback_command, "Put an earlier run's offers back, and pause the shop"},
    {"block", block_command, "Take one offer offline, and keep it so"},
    {"unblock", unblock_command, "Undo a block, and release a withheld price"},
    {"match review", match_review_command,
     "List unmatched offers with their likely products, the most useful first"},
    {"match pin", match_pin_command, "Say that an offer is a product, whatever its codes say"},
    {"match forbid", match_forbid_command, "Say that an offer is not a product"},
    {"match accept", match_accept_command,
     "Pin all offers whose best candidate is sure enough, after a preview"},
    {"match create", match_create_command, "Make a product from an offer"},
    {"match discard", match_discard_command, "Take a product that was made here out of the catalogue"},
    {"match ignore", match_ignore_command, "Take an offer, or a shop's brand or category, out of the review"},
    {"match clear", match_clear_command, "Take back what was decided about an offer"},
    {"match audit", match_audit_command, "Measure matching by title on the offers that codes have matched"},
    {"match export", match_export_command, "Print the decisions on matches as CSV"},
    {"match load", match_load_command, "Take decisions from a CSV file"},
    {"product edit", product_edit_command, "Set a made product's title, brand, category or image"},
    {"product merge", product_merge_command, "Move a made product's offers and history to another product"},
    {"export", export_command, "Print the published offers"},
    {"pause", pause_command, "Stop a shop's imports; its offers stay online"},
    {"resume", resume_command, "Restart a paused shop's imports"},
    {"remove", remove_command, "Take a shop's offers offline"},
    {"config", config_command, "Validate all settings, and show the values in force"},
    {"alert test", alert_test_command, "Send a test mail and run the hook, now"},
    {"alert snooze", alert_snooze_command, "Quiet a shop's alerts for a time"},
    {"token create", token_create_command, "Print a new token for the HTTP API and the console"},
    {"token list", token_list_command, "Show the tokens that are not revoked"},
    {"token revoke", token_revoke_command, "End a token at once"},
    {"move-out", move_out_command, "Write a shop and its history to a file, for another server"},
    {"move-in", move_in_command, "Take in a shop from such a file"},
    {"backup", backup_command, "Copy the database consistently, also while the daemon runs"},
    {"verify", verify_command, "Check the database, and the stored offers against the kept feeds"},
    {"upgrade", upgrade_command, "Bring a database of an earlier release to this one's format"},
    {"reference", reference_command, "List every setting, or every code with its fix"},
});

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

CLI::App* add_parser(CLI::App& app, const std::string& name, const char* summary) {
  CLI::App* parent = &app;
  const std::size_t space = name.find(' ');
  if (space != std::string::npos) {
    const std::string group = name.substr(0, space);
    const auto groups = app.get_subcommands([&](CLI::App* known) { return known->get_name() == group; });
    parent = groups.empty() ? app.add_subcommand(group)->require_subcommand(1) : groups.front();
    parent->description((groups.empty() ? "" : parent->get_description() + ", ") + "`" + name + "`");
  }
  return parent->add_subcommand(name.substr(space + 1), summary);
}

std::string complaint_about(const CLI::App& app, const CLI::ParseError& error) {
  const CLI::App* group = app.get_subcommands().empty() ? &app : app.get_subcommands().front();
  std::vector<std::string> names;
  for (const CLI::App* command : group->get_subcommands({})) {
    names.push_back(command->get_name());
  }
  const std::vector<std::string> unknown = app.remaining(true);
  if (names.empty() || !group->get_subcommands().empty() || (unknown.empty() && group == &app)) {
    return error.what();
  }
  const std::string prefix = group == &app ? "" : group->get_name() + " ";
  if (unknown.empty()) {
    return fmt::format("\"{}\" needs a second word: {}", group->get_name(),
                       joined(names, ", ", std::identity()));
  }
  const std::string& word = unknown.front();
  return word.starts_with('-') ? "There is no option " + word
                               : fmt::format("There is no command \"{0}{1}\"; did you mean {0}{2}", prefix,
                                             word, nearest(word, names));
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

  std::map<CLI::App*, Command*> by_parser;
  for (const auto& [name, run, summary] : commands) {
    by_parser[add_parser(app, std::string(name), summary)] = run;
  }
  // The first parse only finds the command. That one then names its arguments, and the second parse reads
  // them.
  const auto chosen = [&] {
    return std::ranges::find_if(by_parser, [](const auto& entry) { return entry.first->parsed(); });
  };
  invocation.reparse = [&](const std::vector<Argument>& arguments, const std::string& notes) {
    CLI::App* parser = chosen()->first->footer(notes);
    for (const Argument& argument : arguments) {
      add_argument(*parser, argument);
    }
    app.parse(argc, argv);
    invocation.config = config;
    invocation.by.who = user_name();
    invocation.config_was_named = named->count() > 0;
  };
  try {
    if (CallbackGuard first; !first.run([&] { app.parse(argc, argv); }) && chosen() == by_parser.end()) {
      first.rethrow();
    }
    const Exit exit = chosen()->second(invocation);
    flush_output();
    return exit;
  } catch (const CLI::Success& help_or_version) {
    return static_cast<Exit>(app.exit(help_or_version));
  } catch (const CLI::ParseError& error) {
    if (argc > 1) {
      throw RequestError(complaint_about(app, error) + ". See pricefeed --help.");
    }
    std::fputs(app.help().c_str(), stderr);
    return Exit::wrong_call;
  }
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
