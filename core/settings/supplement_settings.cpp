
#include <algorithm>

#include "base/net/url.hpp"
#include "settings/mapping_tables.hpp"
#include "settings/shop_settings.hpp"

namespace pricefeed {

namespace {

bool is_on_same_server(const std::string& one, const std::string& other) {
  return is_url(one) && is_url(other) && Url::parse(one).value().shares_login_with(Url::parse(other).value());
}

/// The shop's login, if it is in its URL, as settings.
FetchOptions with_login_apart(FetchOptions fetch) {
  const Url url = Url::parse(fetch.url).value();
  fetch.username = fetch.username.empty() ? url.username : fetch.username;
  fetch.password = fetch.password.empty() ? url.password : fetch.password;
  fetch.page_parameter.clear();
  return fetch;
}

/// What a table under `[supplements]` can set.
Options supplement_options(Supplement& supplement, ShopSettings& feed) {
  Options options = shop_options(feed);
  std::erase_if(options, [](const Option& option) {
    constexpr auto allowed = std::to_array<std::string_view>(
        {"url", "download.", "feed.", "fields", "rules", "filter", "relations", "guards.max_shrink_percent"});
    return std::ranges::none_of(allowed,
                                [&](std::string_view start) { return option.key.starts_with(start); });
  });
  options.push_back({"stale_after", bind::duration(supplement.stale_after, Seconds(1)), ""});
  return options;
}

Supplement read_supplement(const Setting& table, const ShopSettings& shop, const ShopSettings& defaults) {
  Supplement supplement{printable(table.name, 60)};
  const auto read_over = [&](const FetchOptions& fetch) {
    ShopSettings feed = defaults;
    feed.id = shop.id;
    feed.fetch = fetch;
    feed.guards = shop.guards;
    feed.origins.clear();
    feed.mapping.is_supplement = true;
    feed.mapping.currency = shop.mapping.currency;
    feed.mapping.is_own_currency = shop.mapping.is_own_currency;
    feed.mapping.country = shop.mapping.country;
    apply(table, supplement_options(supplement, feed), feed.origins);
    return feed;
  };
  table.as_table();
  table.at("url");
  ShopSettings feed = read_over(defaults.fetch);
  if (is_on_same_server(shop.fetch.url, feed.fetch.url) &&
      Url::parse(feed.fetch.url).value().username.empty()) {
    feed = read_over(with_login_apart(shop.fetch));
  }
  check_mapping(feed.mapping.own, Direction::inward);
  update_fingerprint(feed);
  supplement.feed = std::make_shared<const ShopSettings>(std::move(feed));
  return supplement;
}

std::string show_supplements(const std::vector<Supplement>& supplements, bool is_masked) {
  return inline_table(supplements, [&](Supplement supplement) {
    ShopSettings feed = *supplement.feed;
    Options options = supplement_options(supplement, feed);
    std::erase_if(options, [&](const Option& option) { return !feed.origins.contains(option.key); });
    return show_table(supplement.name, options, is_masked);
  });
}

}  // namespace

std::vector<Supplement> read_supplements(const Setting& tables, const ShopSettings& shop,
                                         const ShopSettings& defaults) {
  tables.require(!shop.is_pushed && !shop.is_catalog(), "are only for a shop with a url");
  std::vector<Supplement> supplements;
  for (const Setting& table : tables.as_table()) {
    supplements.push_back(read_supplement(table, shop, defaults));
  }
  std::ranges::sort(supplements, {}, &Supplement::name);
  return supplements;
}

Binding supplement_tables(const std::vector<Supplement>& supplements) {
  return {[](const Setting&) {}, [&] { return show_supplements(supplements, false); },
          [&] { return show_supplements(supplements, true); }};
}

}  // namespace pricefeed
