#include <fmt/format.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "inspect/status.hpp"
#include "json/json_writer.hpp"
#include "operate/shop_overrides.hpp"

namespace pricefeed::cli {
namespace {

class WaiveCommand final : public Command {
 public:
  Usage usage() override {
    return {
        "waive",
        "Let an announced change past a guard, for a time",
        {{"shop", &shops_, "The shops, or `catalog`", true},
         reasons_argument(reasons_, "The guard, or several with commas", true),
         {"--until", &until_,
          "A time such as 2027-11-30 or \"2027-11-30 09:00\", or a duration such as 3d; `now` ends a waiver",
          true},
         note_argument(note_)},
        "A smaller range needs size_shrunk,offers_removed; deep discounts need price_jump."};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load_to_write();
    const Time now = system_now();
    const Time until = time_to_come(until_, now, settings.site.zone());
    const std::vector<Code> codes = codes_named(reasons_);
    Store store(settings.site.state_dir, Store::Access::write);
    for (const std::string& shop : shops_) {
      require_known(store, settings, shop);
    }
    for (const std::string& shop : shops_) {
      waive(store, shop, codes, until, {invocation.user, note_}, now);
      const std::string names = fmt::format("{}", fmt::join(reasons_, ","));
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

 private:
  std::vector<std::string> shops_;
  std::vector<std::string> reasons_;
  std::string until_;
  std::string note_;
};

}  // namespace

std::unique_ptr<Command> waive_command() {
  return std::make_unique<WaiveCommand>();
}

}  // namespace pricefeed::cli
