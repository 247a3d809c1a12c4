#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "json/json_writer.hpp"
#include "store/sqlite/schema.hpp"
#include "store/store.hpp"

namespace pricefeed::cli {

Exit upgrade_command(Invocation& invocation) {
  invocation.parse(
      {},
      "The daemon, and every command that writes, does this by itself. The earlier release cannot open\n"
      "the result, so make a backup first.");

  const auto from = Store(invocation.load_to_write().site.state_dir, Store::Access::write).upgraded_from();
  print_line(
      invocation.json ? JsonObject().number("from", from).number("format", format_version).str()
      : from ? fmt::format("The database is upgraded from format version {} to {}.", *from, format_version)
             : fmt::format("The database has format version {}, and needs no upgrade.", format_version));
  return Exit::fine;
}

}  // namespace pricefeed::cli
