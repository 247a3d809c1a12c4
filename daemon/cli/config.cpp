#include "base/os/log.hpp"
#include "base/text/text.hpp"
#include "cli/command.hpp"
#include "model/codes.hpp"
#include "operate/actions/shop_editing.hpp"
#include "settings/sink_settings.hpp"

namespace pricefeed::cli {
namespace {

/// With `inherited`, only what differs from it is shown.
void show_options(const std::string& shop, const Options& options, const Origins& origins,
                  const Origins* inherited, bool json, bool show_secrets) {
  const auto origin_in = [](const Origins& known, std::string_view key) {
    const auto found = known.find(key);
    return found == known.end() ? "" : found->second;
  };
  if (!json) {
    print_line(paint(shop.empty() ? "# The site, and the defaults for all shops"
                                  : fmt::format("{}# {}", inherited != nullptr ? "\n" : "", shop),
                     Colour::bold));
  }
  for (const auto& [key, binding, help] : options) {
    const std::string value = binding.show_masked && !show_secrets ? binding.show_masked() : binding.show();
    const std::string origin = origin_in(origins, key);
    if (value.empty() || (inherited != nullptr && (origin.empty() || origin == origin_in(*inherited, key)))) {
      continue;
    }
    if (json) {
      print_line(
          JsonObject().text("shop", shop).text("key", key).text("toml", value).text("origin", origin).str());
    } else {
      print_line("{} = {}{}", key, value, origin.empty() ? "" : paint("  # " + origin, Colour::faint));
    }
  }
}

void take_back_edits(const Invocation& invocation, const std::string& shop) {
  const Settings settings = invocation.load_to_write();
  if (shop.empty()) {
    throw RequestError("--reset needs a shop.");
  }
  Store store(settings.site.state_dir, Store::Access::write);
  ShopEditor editor(store, settings, shop);
  editor.save(editor.changes_back_to(0), invocation.by, system_now());
  invocation.print_result(
      JsonObject().text("shop", shop).flag("has_file", editor.has_file()),
      editor.has_file()
          ? fmt::format("{} now goes by its file alone.", shop)
          : fmt::format(
                "{} was added in the console, and now has no settings. `remove` takes its offers offline.",
                shop));
}

void print_options(std::string_view heading, const Options& options) {
  print_line("\n## {}\n\n| Key | Default | Meaning |\n|---|---|---|", heading);
  for (const auto& [key, binding, help] : options) {
    const std::string value = binding.show();
    print_line("| `{}` | {} | {} |", key, value.empty() ? "" : "`" + value + "`", help);
  }
}

void print_settings() {
  SiteSettings site = default_site_settings();
  print_options("In `pricefeed.toml`", site_options(site));
  print_options("In a shop's file, or under `[catalog]`", own_options(site.defaults));
  print_options("In either: the site's value is the default for all shops", shared_options(site.defaults));
  SinkOptions sink;
  print_options("Under `[sinks.NAME]`", sink_options(sink));
}

/// Markdown would show `&amp;` as the very character that it warns of.
std::string escaped(std::string_view text) {
  std::string markdown;
  for (const char c : text) {
    markdown.append(c == '&' ? "\\" : "") += c;
  }
  return markdown;
}

void print_codes(std::string_view heading, std::optional<Outcome> outcome, bool alerts = false) {
  print_line("\n## {}\n\n| Code | Meaning | Fix |\n|---|---|---|", heading);
  for (const CodeInfo& info : all_codes()) {
    if (info.outcome == outcome && is_alert_only(info.code) == alerts) {
      print_line("| `{}` | {} | {} |", info.name, info.meaning,
                 escaped(trim(fmt::format("{} {}", info.fix, info.hint))));
    }
  }
}

}  // namespace

Exit config_command(Invocation& invocation) {
  std::string only;
  bool show_secrets = false;
  bool reset = false;
  invocation.parse({{"shop", &only, "Show every value of this shop, with those that it inherits"},
                    {"--show-secrets", &show_secrets, "Show URLs, logins and headers in full"},
                    {"--reset", &reset, "Take back all that was set for this shop in the console"},
                    invocation.note_argument()});
  if (reset) {
    take_back_edits(invocation, only);
    return Exit::fine;
  }

  const auto show = [&](const std::string& id, const Options& options, const Origins& origins,
                        const Origins* inherited) {
    show_options(id, options, origins, inherited, invocation.json, show_secrets);
  };
  Settings settings = invocation.load();

  if (!only.empty()) {
    ShopSettings shop = *settings.at(only);
    show(shop.id, shop_options(shop), shop.origins, nullptr);
    return Exit::fine;
  }
  SiteSettings& site = settings.site;
  Options options = site_options(site);
  std::ranges::move(shared_options(site.defaults), std::back_inserter(options));
  show("", options, site.origins, nullptr);

  const auto show_own = [&](ShopSettings shop) {
    show(shop.id, shop_options(shop), shop.origins, &site.origins);
  };
  if (settings.catalog) {
    show_own(*settings.catalog);
  }
  for (const auto& [id, shop] : settings.shops) {
    show_own(*shop);
  }
  flush_output();
  for (const auto& [id, error] : settings.invalid) {
    log::error("", error);
  }
  return settings.invalid.empty() ? Exit::fine : Exit::wrong_call;
}

Exit reference_command(Invocation& invocation) {
  std::string topic;
  invocation.parse({{"topic", &topic, "", true, {"settings", "codes"}}});

  if (topic == "settings") {
    print_settings();
  } else {
    print_codes("Held", Outcome::held);
    print_codes("Rejected", Outcome::rejected);
    print_codes("Failed", Outcome::failed);
    print_codes("Warnings", std::nullopt);
    print_codes("Further alerts", std::nullopt, true);
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
