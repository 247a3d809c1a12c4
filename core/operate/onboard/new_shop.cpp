#include "operate/onboard/new_shop.hpp"

#include <algorithm>

#include "base/json/json_writer.hpp"
#include "base/net/url.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "model/request_error.hpp"
#include "settings/list_file.hpp"

namespace pricefeed {
namespace {

namespace fs = std::filesystem;

std::string comment(std::string_view text) {
  std::string lines;
  const std::string paragraph = wrapped(printable(text, 1000), 100, 0);
  for (const std::string_view line : split(paragraph, "\n")) {
    lines += fmt::format("# {}\n", line);
  }
  return lines;
}

std::string own_lines(const NewShop& new_shop) {
  std::string text;
  for (const auto& [key, value] : {std::pair{"url", new_shop.url},
                                   {"name", printable(new_shop.name)},
                                   {"currency", new_shop.currency},
                                   {"country", new_shop.country}}) {
    text += value.empty() ? "" : fmt::format("{} = {}\n", key, json_string(value));
  }
  return text + (new_shop.contact.empty()
                     ? "# contact = [\"feeds@example.com\"]  # is mailed about what the shop can mend\n"
                     : fmt::format("contact = [{}]\n", joined(new_shop.contact, ", ", json_string)));
}

bool warns_of(const Check& check, Code code) {
  return std::ranges::count(check.report.warnings, code, &Warning::code) > 0;
}

bool is_usable(const Check& check) {
  return is_accepted(check.report.outcome) ||
         std::ranges::all_of(check.report.reasons, [](const Reason& reason) {
           return reason.code == Code::unmatched_ratio || reason.code == Code::reading_doubtful;
         });
}

std::string findings(const Check& check) {
  std::string text;
  if (check.layout && check.report.counts.offers > 0) {
    text += comment(fmt::format("When it was added: {} with {}.",
                                check.layout->is_sheet ? "a workbook" : name_of(check.layout->format),
                                counted(check.report.counts.offers, "offer")));
  }
  for (const Reason& reason : check.report.reasons) {
    text += comment(reason.message());
  }
  for (const Warning& warning : check.report.warnings) {
    if (asks_for_a_setting(warning)) {
      const CodeInfo& info = info_of(warning.code);
      text += comment(fmt::format("{} ({}) {}", info.meaning, warning.examples.front().value, info.fix));
    }
  }
  return text;
}

std::string tables(const Check& check) {
  std::string text;
  if (!check.preset.empty() && check.preset != plain_preset) {
    const bool is_certain = is_usable(check) && !warns_of(check, Code::preset_doubtful);
    text += fmt::format("\n[feed]\n{}preset = {}\n", is_certain ? "" : "# ", json_string(check.preset));
  }
  std::vector<std::string> unmapped;
  for (const SourceField& field : check.fields) {
    if (field.mapped_to.empty() && field.filled > 0) {
      unmapped.push_back(field.name);
    }
  }
  if (!unmapped.empty()) {
    text += "\n[fields]\n" + comment("Not used: " + listed(unmapped, 20));
  }
  for (const FieldProposal& proposal : check.proposals) {
    text += fmt::format("# {}\n", proposal.setting());
  }
  return text;
}

}  // namespace

std::vector<NewShop> read_new_shops(const std::filesystem::path& list) {
  std::vector<NewShop> new_shops;
  for (const ListRow& row : read_list(list, {{"id", "shop"}, {"url", "feed", "feed_url"}},
                                      {{"name"}, {"contact", "email"}, {"currency"}, {"country"}})) {
    const std::string contact = row["contact"];
    const std::vector<std::string_view> addresses = split(contact, ",; ");
    new_shops.push_back({row["id"], location_from(row["url"], list.parent_path()), row["name"],
                         std::vector<std::string>(addresses.begin(), addresses.end()), row["currency"],
                         row["country"]});
  }
  return new_shops;
}

ShopSettings settings_for(const NewShop& new_shop, const Settings& settings) {
  check_shop_id(new_shop.id);
  const fs::path file = settings.shops_folder() / (new_shop.id + ".toml");
  if (settings.has_settings(new_shop.id)) {
    throw RequestError("{} exists already, and is left as it is.",
                       fs::exists(file) ? file.string() : "The shop " + new_shop.id);
  }
  if (!settings.edits_of(new_shop.id).empty()) {
    throw RequestError(
        "An earlier shop with the id {0} has left settings that were made in the console. Take them back "
        "with `pricefeed config {0} --reset`.",
        new_shop.id);
  }
  return read_shop(new_shop.id, parse_settings(own_lines(new_shop), {file, settings.file.parent_path()}),
                   settings.site.defaults);
}

fs::path write_shop_file(const NewShop& new_shop, const Check& check, const Settings& settings) {
  const fs::path live = settings.shops_folder() / (new_shop.id + ".toml");
  const bool is_draft = !is_usable(check);
  fs::path path = live.native() + (is_draft ? ".draft" : "");
  const std::string heading =
      is_draft ? comment(fmt::format("A draft. Mend it, and rename it to {}.", live.filename().string()))
               : "";
  fs::create_directories(settings.shops_folder());
  File file = File::nameless(settings.shops_folder());
  file.append(heading + findings(check) + own_lines(new_shop) + tables(check));
  file.sync();
  // An earlier draft may hold the operator's work.
  if (!is_draft || !fs::exists(path)) {
    file.link_as(path);
  }
  return path;
}

bool asks_for_a_setting(const Warning& warning) {
  return warning.code == Code::preset_doubtful;
}

}  // namespace pricefeed
