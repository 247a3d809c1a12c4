#include "publish/export.hpp"

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "operate/request_error.hpp"
#include "operate/status.hpp"

namespace pricefeed::cli {
namespace {

class ExportCommand final : public Command {
 public:
  Usage usage() override {
    return {"export",
            "Print the published offers",
            {{"--shop", &shop_, "Only this shop's"},
             {"--format", &format_, "CSV unless --json is given", false, {"csv", "jsonl"}}},
            "In CSV, text that a spreadsheet would run as a formula gets an apostrophe in front."};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load();
    Store store(settings.site.state_dir, Store::Access::read);
    if (shop_ == catalog_id) {
      throw RequestError("The catalogue has no offers to export.");
    }
    if (!shop_.empty()) {
      require_known(store, settings, shop_);  // A misspelt shop must not look like one without offers.
    }
    const bool as_json = format_.empty() ? invocation.json : format_ == "jsonl";
    export_offers(store, shop_, as_json ? ExportFormat::jsonl : ExportFormat::csv, print);
    return Exit::fine;
  }

 private:
  std::string shop_;
  std::string format_;
};

}  // namespace

std::unique_ptr<Command> export_command() {
  return std::make_unique<ExportCommand>();
}

}  // namespace pricefeed::cli
