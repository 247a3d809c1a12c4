#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "json/json_writer.hpp"
#include "os/log.hpp"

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

}  // namespace

Exit config_command(Invocation& invocation) {
  std::string only;
  bool show_secrets = false;
  invocation.parse({{"shop", &only, "Show every value of this shop, with those that it inherits"},
                    {"--show-secrets", &show_secrets, "Show URLs, logins and headers in full"}});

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

}  // namespace pricefeed::cli
