#include "alert/letters.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "model/json_writer.hpp"
#include "model/report_json.hpp"
#include "model/wording.hpp"

namespace pricefeed {
namespace {

constexpr std::size_t most_in_full = 20;

std::string paragraph(std::string_view text) {
  return wrapped(printable(text, 10'000), 72, 0) + "\n";
}

std::string name_of(const Case& file) {
  return file.shop.empty() ? "installation" : printable(file.shop);
}

std::string_view headline(Code code) {
  switch (code) {
    case Code::settings_invalid: return "settings invalid";
    case Code::disk_failing: return "disk failing";
    case Code::database_damaged: return "database damaged";
    case Code::database_replaced: return "database deleted or replaced";
    case Code::wal_growing: return "WAL growing";
    case Code::offers_differ: return "offers differ from their feed";
    case Code::sink_failing: return "sink failing";
    case Code::feed_frozen: return "feed frozen";
    case Code::reading_doubtful: return "feed in doubt";
    case Code::offers_expiring: return "offers about to go offline";
    case Code::offers_expired: return "offers offline";
    default: break;
  }
  const auto outcome = info_of(code).outcome;
  return outcome == Outcome::held       ? "feed held"
         : outcome == Outcome::rejected ? "feed rejected"
                                        : "download failing";
}

std::string topic(const Case& file) {
  return fmt::format("{}: {} ({})", name_of(file), headline(file.troubles.front().code),
                     codes_of(file.troubles));
}

std::string shops_in(std::span<const Case> cases) {
  return counted(std::ssize(cases), "shop");
}

std::string excerpt_of(const Place& place) {
  const std::string column = place.column > 0 ? fmt::format(", column {}", place.column) : "";
  return place.excerpt.empty()
             ? ""
             : fmt::format("    Line {}{}:\n    {}\n\n", place.line, column, printable(place.excerpt, 400));
}

}  // namespace

std::string Letters::what_is_online(const Case& file) const {
  if (file.shop.empty()) {
    return paragraph(file.has(Code::database_damaged) || file.has(Code::database_replaced)
                         ? "The site may be unable to read its prices, or be reading old ones."
                         : "The last accepted prices of all shops are still online.");
  }
  if (file.online == 0 || !file.confirmed_at) {
    return paragraph(file.shop == catalog_id ? "No catalogue has been accepted yet."
                                             : "No offers of this shop are online.");
  }
  const std::string since = local_text(*file.confirmed_at, zone_);
  return paragraph(
      file.shop == catalog_id
          ? fmt::format("The catalogue of {} stays in use, and all prices are still online.", since)
          : fmt::format("The last accepted prices are still online: {}, as of {}.",
                        counted(file.online, "offer"), since));
}

std::string Letters::section(const Case& file) const {
  std::string text = topic(file) + "\n\n";
  for (const Reason& trouble : file.troubles) {
    text += paragraph(trouble.message()) + excerpt_of(trouble.place);
  }
  text += what_is_online(file);
  const auto advise = [&](std::string_view purpose, std::string_view words) {
    text += fmt::format("{}:\n    {} {}\n", purpose, program_, words);
  };
  const std::string shop = shell_word(printable(file.shop));
  if (file.has(Code::settings_invalid)) {
    advise("To check the settings, before you reload the service", "config");
  } else {
    advise("To see more", file.shop.empty() ? "status" : "status " + shop);
  }
  if (std::ranges::any_of(file.troubles, [&](const Reason& trouble) {
        return info_of(trouble.code).outcome == Outcome::held &&
               (file.held_run || trouble.code != Code::reading_doubtful);
      })) {
    file.held_run ? advise("To publish it as it is", fmt::format("approve {} --run {}", shop, *file.held_run))
                  : advise("To let such a push pass", fmt::format("waive {} --reason {} --until 1d", shop,
                                                                  name_of(file.troubles.front().code)));
  }
  if (!file.shop.empty()) {
    advise("To hear nothing of this shop for a day", fmt::format("alert snooze {} --for 1d", shop));
  }
  return text;
}

std::string Letters::sections(std::span<const Case> cases) const {
  std::string text;
  if (cases.size() > 1) {
    for (const Case& file : cases) {
      text += fmt::format("  {}\n", topic(file));
    }
    text += "\n" + paragraph("Unless it says otherwise below, their last accepted prices are still online.");
  }
  for (const Case& file : cases.first(std::min(cases.size(), most_in_full))) {
    text += (cases.size() > 1 ? std::string(72, '-') + "\n" : "") + section(file) + "\n";
  }
  return cases.size() > most_in_full ? text + fmt::format("For the others:\n    {} status\n", program_)
                                     : text;
}

Letter Letters::opened(std::span<const Case> cases) const {
  return {"[pricefeed] " + (cases.size() == 1 ? topic(cases.front()) : shops_in(cases) + " need attention"),
          sections(cases)};
}

Letter Letters::digest(std::span<const Case> cases) const {
  return {fmt::format("[pricefeed] Daily digest: {} still in trouble", shops_in(cases)), sections(cases)};
}

Letter Letters::recovered(std::span<const Case> cases) const {
  Letter letter{
      "Re: [pricefeed] " + (cases.size() == 1 ? name_of(cases.front()) : shops_in(cases)) + ": recovered",
      ""};
  for (const Case& file : cases) {
    letter.body += fmt::format("{} has recovered from {}.\n", name_of(file), codes_of(file.troubles));
  }
  letter.body += fmt::format(
      "\nThere is nothing to do about that. To see where things stand:\n    {} status\n", program_);
  return letter;
}

Letter Letters::opened_for_shop(const Case& file) const {
  Letter letter{fmt::format("Your price feed ({}) needs attention", file.shop), ""};
  for (const Reason& trouble : file.troubles) {
    letter.body += paragraph(trouble.what) + excerpt_of(trouble.place);
  }
  letter.body +=
      what_is_online(file) +
      paragraph(
          "The feed is fetched again regularly, so mending it is all it takes. If it is as you mean it "
          "to be, please let us know.");
  return letter;
}

Letter Letters::recovered_for_shop(const Case& file) {
  return {fmt::format("Re: Your price feed ({}) needs attention", file.shop),
          paragraph("This has been resolved, and there is nothing more to do about it.")};
}

std::string hook_json(std::string_view event, const Case& file, const Reason* reason, Time now) {
  JsonObject object;
  object.text("event", event).time("time", now).text("shop", file.shop);
  if (reason != nullptr) {
    add_reason(object, *reason);
  }
  return object.number("held_run", file.held_run).number("online", file.online).str() + "\n";
}

}  // namespace pricefeed
