#include <fmt/format.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "model/request_error.hpp"
#include "operate/shop_overrides.hpp"

namespace pricefeed::cli {

Exit waive_command(Invocation& invocation) {
  std::vector<std::string> shops;
  std::vector<std::string> reasons;
  std::string end;
  std::string note;
  bool all = false;
  invocation.parse(
      {{"shop", &shops, "The shops, or `catalog`"},
       {"--all", &all, "Every shop that has a file, but not the catalogue"},
       reasons_argument(reasons, "The guard, or several with commas", true),
       {"--until", &end,
        "A time such as 2027-11-30 or \"2027-11-30 09:00\", or a duration such as 3d; `now` ends a waiver",
        true},
       note_argument(note)},
      "A smaller range needs size_shrunk,offers_removed; deep discounts need price_jump.");

  if (all != shops.empty()) {
    throw RequestError("Name the shops, or give --all.");
  }
  const Settings settings = invocation.load_to_write();
  for (const std::string& shop : all ? settings.ids() : std::set<std::string>()) {
    if (shop != catalog_id) {
      shops.push_back(shop);
    }
  }
  const Time now = system_now();
  const Time until = time_to_come(end, now, settings.site.zone());
  const std::vector<Code> codes = codes_named(reasons);
  Store store(settings.site.state_dir, Store::Access::write);
  for (const std::string& shop : shops) {
    require_known(store, settings, shop);
  }
  for (const std::string& shop : shops) {
    waive(store, shop, codes, until, {invocation.user, note}, now);
    const std::string names = fmt::format("{}", fmt::join(reasons, ","));
    print_line(invocation.json
                   ? JsonObject()
                         .text("shop", shop)
                         .list("reasons", codes, [](Code code) { return json_string(name_of(code)); })
                         .time("until", until)
                         .str()
               : until == now ? fmt::format("{} can be held for {} again.", shop, names)
                              : fmt::format("{} is not held for {} until {}.", shop, names,
                                            local_text(until, settings.site.zone())));
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
