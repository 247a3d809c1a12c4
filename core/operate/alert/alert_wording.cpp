#include "operate/alert/alert_wording.hpp"

#include <algorithm>

#include "base/json/json_writer.hpp"
#include "base/net/url.hpp"
#include "base/text/wording.hpp"
#include "model/report_json.hpp"

namespace pricefeed {
namespace {

constexpr std::size_t most_in_full = 20;

std::string paragraph(std::string_view text) {
  return wrapped(printable(text, 10'000), 72, 0) + "\n";
}

std::string name_of(const ShopHealth& health) {
  return health.shop.empty() ? "installation" : printable(health.shop);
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
    case Code::supplement_broken: return "supplement broken";
    case Code::supplement_stale: return "supplement stale";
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

std::string topic(const ShopHealth& health) {
  return fmt::format("{}: {} ({})", name_of(health), headline(health.troubles.front().code),
                     codes_of(health.troubles));
}

std::string shops_in(std::span<const ShopHealth> shops) {
  return counted(std::ssize(shops), "shop");
}

std::string line_on(const Offer& offer, const std::string& words) {
  return fmt::format("  {}  {}\n{}", printable(offer.id, 60), printable(offer.title, 60),
                     wrapped(printable(words, 1000), 72, 4));
}

std::string lines_on(const WithheldList& withheld) {
  std::string text;
  for (const Suspect& suspect : withheld.examples) {
    text += line_on(suspect.offer, suspect.in_words());
  }
  const std::int64_t more = withheld.count - std::ssize(withheld.examples);
  return text + (more > 0 ? fmt::format("  and {} more\n\n", grouped(more)) : "\n");
}

std::string excerpt_of(const Place& place) {
  const std::string column = place.column > 0 ? fmt::format(", column {}", place.column) : "";
  return place.excerpt.empty()
             ? ""
             : fmt::format("    Line {}{}:\n    {}\n\n", place.line, column, printable(place.excerpt, 400));
}

std::string name_of(const SiteSettings& site) {
  const std::string& from = site.alert.from;
  return !site.alert.site_name.empty() ? printable(site.alert.site_name)
         : !from.empty()               ? from.substr(from.find('@') + 1)
                                       : "";
}

}  // namespace

AlertWording::AlertWording(std::string program, const SiteSettings& site)
    : program_(std::move(program)),
      site_name_(name_of(site)),
      console_(site.console_url()),
      is_console_public_(!site.public_url.empty()),
      zone_(site.zone()) {}

std::string AlertWording::subject_for_shop(const ShopHealth& health) const {
  return fmt::format("Your price feed ({}){} needs attention", health.shop,
                     site_name_.empty() ? "" : " for " + site_name_);
}

std::string AlertWording::greeting(const ShopHealth& health) const {
  return paragraph(fmt::format("This is about the prices that {}{}{}, where your shop is known as {}.",
                               site_name_.empty() ? "the price comparison site" : site_name_,
                               health.is_pushed ? " gets from you through its API" : " reads from your feed",
                               health.feed_address.empty() ? "" : " at " + health.feed_address, health.shop));
}

std::string AlertWording::link_to(std::string_view purpose, std::string_view page,
                                  const std::string& shop) const {
  return console_.empty() ? ""
                          : fmt::format("{}:\n    {}{}{}\n", purpose, console_, page,
                                        shop.empty() ? "" : "?shop=" + percent_encoded(shop));
}

std::string AlertWording::what_is_online(const ShopHealth& health) const {
  if (health.shop.empty()) {
    return paragraph(health.has(Code::database_damaged) || health.has(Code::database_replaced)
                         ? "The site may be unable to read its prices, or be reading old ones."
                         : "The last accepted prices of all shops are still online.");
  }
  if (health.online == 0 || !health.confirmed_at) {
    return paragraph(health.shop == catalog_id ? "No catalogue has been accepted yet."
                                               : "No offers of this shop are online.");
  }
  const std::string since = local_text(*health.confirmed_at, zone_);
  return paragraph(
      health.shop == catalog_id
          ? fmt::format("The catalogue of {} stays in use, and all prices are still online.", since)
          : fmt::format("The last accepted prices are still online: {}, as of {}.",
                        counted(health.online, "offer"), since));
}

std::string AlertWording::section(const ShopHealth& health) const {
  std::string text = topic(health) + "\n\n";
  for (const Reason& trouble : health.troubles) {
    text += paragraph(trouble.message()) + excerpt_of(trouble.place);
  }
  text += what_is_online(health);
  if (health.has_new_settings) {
    text += paragraph(
        "The shop's settings, or pricefeed itself, have changed since its last accepted import. That may be "
        "the cause, so the shop is not mailed about this file.");
  }
  text += link_to("In the console",
                  health.held_run       ? "/held"
                  : health.shop.empty() ? "/"
                                        : "/shop",
                  health.shop);
  const auto advise = [&](std::string_view purpose, std::string_view words) {
    text += fmt::format("{}:\n    {} {}\n", purpose, program_, words);
  };
  const std::string shop = shell_word(printable(health.shop));
  if (health.has(Code::settings_invalid)) {
    advise("To check the settings, before you reload the service", "config");
  } else {
    advise("To see more", health.shop.empty() ? "status" : "status " + shop);
  }
  const auto guard = std::ranges::find_if(health.troubles, [&](const Reason& trouble) {
    return info_of(trouble.code).outcome == Outcome::held &&
           (health.held_run || trouble.code != Code::reading_doubtful);
  });
  if (guard != health.troubles.end() && health.held_run) {
    advise("To publish it as it is", fmt::format("approve {} --run {}", shop, *health.held_run));
  } else if (guard != health.troubles.end() && health.is_pushed) {
    advise("To let such a push pass",
           fmt::format("waive {} --reason {} --until 1d", shop, name_of(guard->code)));
  }
  if (!health.shop.empty()) {
    advise("To hear nothing of this shop for a day", fmt::format("alert snooze {} --for 1d", shop));
  }
  return text;
}

std::string AlertWording::sections(std::span<const ShopHealth> shops) const {
  std::string text;
  if (shops.size() > 1) {
    for (const ShopHealth& health : shops) {
      text += fmt::format("  {}\n", topic(health));
    }
    text += "\n" + paragraph("Unless it says otherwise below, their last accepted prices are still online.");
  }
  for (const ShopHealth& health : shops.first(std::min(shops.size(), most_in_full))) {
    text += (shops.size() > 1 ? std::string(72, '-') + "\n" : "") + section(health) + "\n";
  }
  return shops.size() > most_in_full ? text + fmt::format("For the others:\n    {} status\n", program_)
                                     : text;
}

Letter AlertWording::opened(std::span<const ShopHealth> shops) const {
  return {"[pricefeed] " + (shops.size() == 1 ? topic(shops.front()) : shops_in(shops) + " need attention"),
          sections(shops)};
}

Letter AlertWording::digest(std::span<const ShopHealth> shops, std::span<const WithheldList> withheld) const {
  std::vector<std::string> topics;
  std::string body = sections(shops);
  if (!shops.empty()) {
    topics.push_back(shops_in(shops) + " still in trouble");
  }
  std::int64_t offers = 0;
  for (const WithheldList& list : withheld) {
    offers += list.count;
    body += fmt::format("{}: {} withheld\n{}", printable(list.shop), counted(list.count, "offer"),
                        list.examples.empty() ? "" : "\n" + lines_on(list));
  }
  if (offers > 0) {
    topics.push_back(counted(offers, "offer") + " withheld");
    body += fmt::format("To see them all, with the other shops' prices:\n    {} suspects\n", program_) +
            link_to("In the console", "/suspects");
  }
  return {"[pricefeed] Daily digest: " + listed(topics), body};
}

Letter AlertWording::withheld_for_shop(const ShopHealth& health, const WithheldList& withheld,
                                       std::span<const Misfit> misfits) const {
  std::vector<std::string> topics;
  std::string body = greeting(health);
  if (!withheld.examples.empty()) {
    topics.push_back(counted(withheld.count, "offer") + " withheld");
    body +=
        paragraph(
            "The prices below look wrong, so their offers are offline while those prices apply. The rest "
            "of your feed is published as usual.") +
        lines_on(withheld) +
        paragraph("An offer returns as soon as you have mended it. If a price is right, please let us know.");
  }
  if (!misfits.empty()) {
    topics.push_back(counted(health.misfits.count, "GTIN") + " may be wrong");
    body +=
        paragraph("The offers below are online, but not on the page of the product that their GTIN names.");
    for (const auto& [offer, words] : misfits) {
      body += line_on(offer, words);
    }
    body += "\n" + paragraph("If a GTIN is right, please let us know.");
  }
  return {fmt::format("Your price feed ({}): {}", withheld.shop, listed(topics)), body};
}

Letter AlertWording::recovered(std::span<const ShopHealth> shops) const {
  Letter letter{
      "Re: [pricefeed] " + (shops.size() == 1 ? name_of(shops.front()) : shops_in(shops)) + ": recovered",
      ""};
  for (const ShopHealth& health : shops) {
    letter.body += fmt::format("{} has recovered from {}.\n", name_of(health), codes_of(health.troubles));
  }
  letter.body += fmt::format(
      "\nThere is nothing to do about that. To see where things stand:\n    {} status\n", program_);
  return letter;
}

Letter AlertWording::opened_for_shop(const ShopHealth& health) const {
  Letter letter{subject_for_shop(health), greeting(health)};
  for (const Reason& trouble : health.troubles) {
    letter.body += paragraph(trouble.what) + excerpt_of(trouble.place);
  }
  letter.body +=
      what_is_online(health) +
      paragraph(fmt::format("{} If it is as you mean it to be, please let us know.",
                            health.is_pushed
                                ? "Send the records again once they are mended."
                                : "The feed is fetched again regularly, so mending it is all it takes."));
  if (is_console_public_) {
    letter.body += link_to("If you have a sign-in, you can see more", "/shop", health.shop);
  }
  return letter;
}

Letter AlertWording::recovered_for_shop(const ShopHealth& health) const {
  return {"Re: " + subject_for_shop(health),
          greeting(health) + paragraph("This has been resolved, and there is nothing more to do about it.")};
}

std::string hook_json(std::string_view event, const ShopHealth& health, const Reason* reason, Time now) {
  JsonObject object;
  object.text("event", event).time("time", now).text("shop", health.shop);
  if (reason != nullptr) {
    add_reason(object, *reason);
  }
  return object.number("held_run", health.held_run).number("online", health.online).str() + "\n";
}

}  // namespace pricefeed
