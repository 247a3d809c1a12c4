#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "json/json_writer.hpp"
#include "operate/housekeeping.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

class BackupCommand final : public Command {
 public:
  Usage usage() override {
    return {"backup",
            "Copy the database consistently, also while the daemon runs",
            {{"file", &file_, "Where to", true}},
            "To restore it, stop the daemon, delete pricefeed.db* in the state folder, and put the copy "
            "there\nas pricefeed.db."};
  }

  Exit run(const Invocation& invocation) override {
    back_up(invocation.load().site.state_dir, file_);
    const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file_));
    print_line(invocation.json ? JsonObject().text("file", file_).number("bytes", size).str()
                               : fmt::format("Wrote {} to {}.", byte_size(size), file_));
    return Exit::fine;
  }

 private:
  std::string file_;
};

}  // namespace

std::unique_ptr<Command> backup_command() {
  return std::make_unique<BackupCommand>();
}

}  // namespace pricefeed::cli
