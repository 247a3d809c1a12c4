#include "inspect/verify.hpp"

#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/report_text.hpp"
#include "cli/terminal.hpp"
#include "model/report_json.hpp"
#include "model/request_error.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {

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
  return findings.empty() ? Exit::fine : Exit::trouble;
}

}  // namespace pricefeed::cli
