#include "cli/check_text.hpp"
#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "fetch/url.hpp"
#include "model/request_error.hpp"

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

class CheckCommand final : public Command {
 public:
  Usage usage() override {
    return {"check",
            "Show what a feed holds and what is wrong with it, and change nothing",
            {{"feed", &feed_, "A file or URL; with --shop, the shop's own unless given"},
             {"--shop", &shop_,
              "Use this shop's settings, and show what would change and which guards would hold"}},
            "Without --shop it needs no settings."};
  }

  Exit run(const Invocation& invocation) override {
    if (feed_.empty() && shop_.empty()) {
      throw RequestError("Name a file or URL to check, or a --shop.");
    }
    std::error_code unreadable;
    const bool has_settings = !shop_.empty() || invocation.config_was_named ||
                              std::filesystem::exists(invocation.config, unreadable);
    const Settings settings =
        has_settings ? invocation.load() : Settings{"", default_site_settings(), nullptr, {}, {}, ""};
    ShopSettings shop = settings_to_check_with(settings, shop_);
    shop.mapping.has_site = has_settings;
    if (feed_.empty() && shop.is_pushed) {
      throw RequestError(shop_ + " pushes its records, so name a file to check.");
    }
    if (!feed_.empty()) {
      point_at(shop.fetch, feed_);
    }
    Store store(shop_.empty() ? "" : settings.site.state_dir, Store::Access::read);
    const Check check = check_feed(store, shop, {});
    invocation.json ? print_line(check_json(check).str()) : print_check(check, !shop_.empty());
    return is_accepted(check.report.outcome) ? Exit::fine : Exit::trouble;
  }

 private:
  std::string feed_;
  std::string shop_;
};

}  // namespace

std::unique_ptr<Command> check_command() {
  return std::make_unique<CheckCommand>();
}

}  // namespace pricefeed::cli
