#include "cli/report_text.hpp"
#include "model/report_json.hpp"
#include "operate/actions/housekeeping.hpp"
#include "operate/inspect/verify.hpp"
#include "store/sqlite/schema.hpp"

namespace pricefeed::cli {

Exit backup_command(Invocation& invocation) {
  std::string file;
  invocation.parse(
      {{"file", &file, "Where to", true}},
      "To restore it, stop the daemon, delete pricefeed.db* in the state folder, and put the copy "
      "there\nas pricefeed.db.");

  back_up(invocation.load().site.state_dir, file);
  const auto size = static_cast<std::int64_t>(std::filesystem::file_size(file));
  invocation.print_result(JsonObject().text("file", file).number("bytes", size),
                          fmt::format("Wrote {} to {}.", byte_size(size), file));
  return Exit::fine;
}

Exit upgrade_command(Invocation& invocation) {
  invocation.parse(
      {},
      "The daemon, and every command that writes, does this by itself. The earlier release cannot open\n"
      "the result, so make a backup first.");

  const auto from = Store(invocation.load_to_write().site.state_dir, Store::Access::write).upgraded_from();
  invocation.print_result(
      JsonObject().number("from", from).number("format", format_version),
      from ? fmt::format("The database is upgraded from format version {} to {}.", *from, format_version)
           : fmt::format("The database has format version {}, and needs no upgrade.", format_version));
  return Exit::fine;
}

Exit verify_command(Invocation& invocation) {
  invocation.parse(
      {},
      "It reads everything, so it takes about as long as `import --full`. Imports can go on meanwhile.\n"
      "The exit status is 1 when it finds something.");

  const Settings settings = invocation.load_to_write();
  if (!std::filesystem::exists(StateFolder(settings.site.state_dir).database())) {
    throw RequestError("There is no database in {}.", settings.site.state_dir.string());
  }
  const auto [findings, records, compared, not_compared] = verify(settings, {});
  if (invocation.json) {
    JsonObject object;
    object.flag("sound", findings.empty()).list("reasons", findings, reason_json).number("records", records);
    print_line(object.number("compared", compared).list("not_compared", not_compared, json_string).str());
  } else {
    print_line(findings.empty()
                   ? fmt::format("The database is sound: {} read back, {} compared with the kept files.",
                                 counted(records, "record"), counted(compared, "feed"))
                   : paint("Something is wrong.", Colour::red));
    print_reasons(findings);
    for (const std::string& why : not_compared) {
      print_wrapped(fmt::format("Not compared: {}.", why), 4);
    }
  }
  return fine_if(findings.empty());
}

}  // namespace pricefeed::cli
