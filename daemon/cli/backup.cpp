#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "json/json_writer.hpp"
#include "operate/housekeeping.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {

Exit backup_command(Invocation& invocation) {
  std::string file;
  invocation.parse(
      {{"file", &file, "Where to", true}},
      "To restore it, stop the daemon, delete pricefeed.db* in the state folder, and put the copy "
      "there\nas pricefeed.db.");

  back_up(invocation.load().site.state_dir, file);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file));
  print_line(invocation.json ? JsonObject().text("file", file).number("bytes", size).str()
                             : fmt::format("Wrote {} to {}.", byte_size(size), file));
  return Exit::fine;
}

}  // namespace pricefeed::cli
