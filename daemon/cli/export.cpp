#include "publish/export.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "inspect/status.hpp"
#include "model/request_error.hpp"
#include "os/log.hpp"

namespace pricefeed::cli {
namespace {

class ExportCommand final : public Command {
 public:
  Usage usage() override {
    return {"export",
            "Print the published offers",
            {{"--shop", &shop_, "Only this shop's"},
             {"--format", &format_, "CSV unless --json is given", false, {"csv", "jsonl"}},
             {"--mapping", &mapping_, "A TOML file that gives a partner its own columns and values"}},
            "In CSV, text that a spreadsheet would run as a formula gets an apostrophe in front."};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load();
    Store store(settings.site.state_dir, Store::Access::read);
    if (!shop_.empty()) {
      require_shop(store, settings, shop_);  // A misspelt shop must not look like one without offers.
    }
    const bool as_json = format_.empty() ? invocation.json : format_ == "jsonl";
    const auto partner = mapping_.empty() ? std::nullopt : std::optional(load_export_settings(mapping_));
    for (const Warning& warning :
         export_offers(store, {shop_, as_json, partner ? &*partner : nullptr, settings.site.zone()}, print)) {
      const Example& first = warning.examples.front();
      log::warn("", fmt::format("{} × {}, left empty; first at id {}, {}", name_of(warning.code),
                                warning.count, first.id, first.value));
    }
    return Exit::fine;
  }

 private:
  std::string shop_;
  std::string format_;
  std::string mapping_;
};

}  // namespace

std::unique_ptr<Command> export_command() {
  return std::make_unique<ExportCommand>();
}

}  // namespace pricefeed::cli
