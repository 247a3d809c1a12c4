#include <fstream>

#include <catch2/catch.hpp>

#include "installation.hpp"
#include "operate/actions/shop_editing.hpp"

namespace pricefeed {
namespace {

Settings reloaded(const Installation& site, std::string_view shop_file) {
  std::ofstream(site.folder / "shops" / "acme.toml") << shop_file;
  return reload_settings(site.settings, read_stored_edits);
}

TEST_CASE("a shop's file overrides the site's, which overrides the defaults") {
  const Installation site(
      "expire_after = '2d'\n[match]\nby_title = 'accept'\n[download]\nmax_size = '1 MiB'");
  const ShopSettings& shop = *site.settings.at("acme");
  CHECK(
      (shop.expire_after == std::chrono::days(2) && shop.accepts_titles() && shop.fetch.max_size == 1 << 20));
  CHECK((shop.mapping.currency == "EUR" && !shop.mapping.is_own_currency));
  CHECK(shop.guards.max_removed_percent == 25);
}

TEST_CASE("a wrong setting is named with its line, and the shop's earlier settings stay") {
  const auto [line, said] =
      GENERATE(table<std::string, std::string>({{"curency = 'EUR'", "currency"},
                                                {"expire_after = 'soon'", "expire_after"},
                                                {"guards.max_removed_percent = 101", "100"},
                                                {"match.by_title = 'yes'", "accept"},
                                                {"push = true", "cannot go with a url"},
                                                {"name = ", "acme.toml"}}));
  const Installation site;
  const Settings settings = reloaded(site, "url = 'feed.csv'\n" + line);
  CHECK_THAT(settings.invalid.at("acme"), Catch::Contains("acme.toml:2") && Catch::Contains(said));
  CHECK(settings.find("acme") == site.settings.find("acme"));
}

TEST_CASE("the fingerprint covers how a feed is read, and no password") {
  const Installation site;
  const auto fingerprint = [&](const std::string& line) {
    return reloaded(site, "url = 'feed.csv'\n" + line).at("acme")->fingerprint;
  };
  CHECK(fingerprint("fields.price = 'gross'") != fingerprint(""));
  CHECK(fingerprint("download.password = 'secret'") == fingerprint(""));
}

}  // namespace

}  // namespace pricefeed
