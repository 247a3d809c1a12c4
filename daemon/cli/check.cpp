#include "cli/command.hpp"
#include "cli/report_text.hpp"
#include "cli/terminal.hpp"
#include "model/request_error.hpp"
#include "net/url.hpp"

namespace pricefeed::cli {
namespace {

/// A shop's login is for its own server.
void point_at(FetchOptions& fetch, const std::string& location) {
  if (is_url(location) ? !is_feed_url(location) : is_mistyped_url(location, "")) {
    throw RequestError("The feed must be a path, or a valid http, https, ftp, ftps or sftp URL.");
  }
  const auto own = is_url(fetch.url) ? Url::parse(fetch.url) : std::nullopt;
  const auto other = is_url(location) ? Url::parse(location) : std::nullopt;
  if (!own || !other || !own->shares_login_with(*other)) {
    fetch.username = fetch.password = fetch.host_key = "";
    fetch.headers.clear();
  }
  fetch.url = location_from(location, "");
}

}  // namespace

Exit check_command(Invocation& invocation) {
  std::string feed;
  std::string id;
  invocation.parse(
      {{"feed", &feed, "A file or URL; with --shop, the shop's own unless given"},
       {"--shop", &id, "Use this shop's settings, and show what would change and which guards would hold"}},
      "Without --shop it needs no settings.");

  if (feed.empty() && id.empty()) {
    throw RequestError("Name a file or URL to check, or a --shop.");
  }
  std::error_code unreadable;
  const bool has_settings =
      !id.empty() || invocation.config_was_named || std::filesystem::exists(invocation.config, unreadable);
  const Settings settings =
      has_settings ? invocation.load() : Settings{"", default_site_settings(), nullptr, {}, {}, ""};
  ShopSettings shop = settings_to_check_with(settings, id);
  shop.mapping.has_site = has_settings;
  if (feed.empty() && shop.is_pushed) {
    throw RequestError(id + " pushes its records, so name a file to check.");
  }
  if (!feed.empty()) {
    point_at(shop.fetch, feed);
  }
  Store store(id.empty() ? "" : settings.site.state_dir, Store::Access::read);
  const Check check = check_feed(store, shop, {});
  invocation.json ? print_line(check_json(check).str()) : print_check(check, !id.empty());
  return is_accepted(check.report.outcome) ? Exit::fine : Exit::trouble;
}

}  // namespace pricefeed::cli
