#include "settings/shop_settings.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/json/json_writer.hpp"
#include "base/net/url.hpp"
#include "base/os/build_info.hpp"
#include "base/text/text.hpp"
#include "feed/read/feed_text.hpp"
#include "settings/mapping_tables.hpp"
#include "settings/units.hpp"

namespace pricefeed {
namespace {

using namespace std::chrono_literals;

Binding location(std::string& member) {
  return {[&](const Setting& setting) {
            member = trim(setting.as_secret());
            if (is_url(member)) {
              setting.require(is_feed_url(member),
                              "must be a path, or a valid http, https, ftp, ftps or sftp URL");
            } else {
              const std::filesystem::path folder = setting.file->path.parent_path();
              setting.require(!is_mistyped_url(member, folder),
                              "is no file, and as a URL it lacks its start, such as \"https://\"");
              member = location_from(member, folder);
            }
          },
          [&] { return member.empty() ? "" : json_string(member); },
          [&] { return member.empty() ? "" : json_string(shown_location(member)); }};
}

Binding headers(std::map<std::string, std::string>& member) {
  const auto show = [&member](bool masked) {
    return inline_table(member, [&](const auto& header) {
      return header.first + " = " + json_string(masked ? "…" : header.second);
    });
  };
  return {[&](const Setting& setting) {
            for (const Setting& header : setting.as_table()) {
              header.require(toml_key(header.name) == header.name,
                             "is no header name: use letters, digits and hyphens");
              member[header.name] = bind::single_line(header);
            }
          },
          [=] { return show(false); }, [=] { return show(true); }};
}

Binding preset(MappingOptions& mapping) {
  return {[&](const Setting& setting) {
            std::vector<std::string> names;
            std::ranges::transform(*mapping.presets, std::back_inserter(names), &Preset::name);
            mapping.preset = setting.as_choice(names);
          },
          bind::text(mapping.preset).show};
}

Binding mapping_table(Mapping& mapping, std::string_view key) {
  return {[&](const Setting& setting) { read_mapping_table(setting, Direction::inward, mapping); },
          [&mapping, key] {
            const auto written = mapping.written.find(key);
            return written == mapping.written.end() ? "" : written->second;
          }};
}

Binding growth_limit(std::optional<double>& member) {
  return {[&](const Setting& setting) { member = setting.as_number(0, 1e6); },
          [&] { return member ? fmt::format("{}", *member) : ""; }};
}

Binding factor(double& member) {
  return {[&](const Setting& setting) {
            member = setting.as_number(0, 1e6);
            setting.require(member == 0 || member > 1, "must be over 1, or 0 to withhold nothing");
          },
          bind::percent(member).show};
}

std::string country_code(const Setting& setting) {
  const std::string& code = setting.as_text();
  setting.require(code.empty() || (code.size() == 2 && std::ranges::all_of(code, is_letter)),
                  "must be a two-letter code such as \"NL\"");
  return ascii_upper(code);
}

std::string delimiter(const Setting& setting) {
  std::string text = setting.as_text() == "\\t" || setting.scalar == "tab" ? "\t" : setting.scalar;
  setting.require(text.size() == 1 && text.find_first_of("\"\r\n") != 0,
                  R"(must be one ASCII character, such as ";" or "\t")");
  return text;
}

std::string quote(const Setting& setting) {
  setting.require(setting.as_text().size() <= 1,
                  "must be one ASCII character, or \"\" for a file without quoting");
  return setting.scalar;
}

std::string encoding(const Setting& setting) {
  setting.require(is_known_encoding(setting.as_text()),
                  R"(must name an encoding, such as "UTF-8" or "windows-1252")");
  return setting.scalar;
}

}  // namespace

Options own_options(ShopSettings& shop) {
  FetchOptions& fetch = shop.fetch;
  return {
      {"url", location(fetch.url),
       "The feed: an http, https, ftp, ftps or sftp URL, or a path. Except on the web, a `*` in the file's "
       "name takes the newest file. A secret."},
      {"push", bind::flag(shop.is_pushed),
       "In the place of `url`: the records are sent to the [API](api.md)."},
      {"name", bind::text(shop.name), "The shop's name, for people."},
      {"contact", bind::texts(shop.contact, bind::mail_address),
       "Who is mailed about faults that the shop can mend."},
      {"download.username", bind::secret(fetch.username), "For HTTP Basic or Digest, FTP or SFTP. A secret."},
      {"download.password", bind::secret(fetch.password), "Also the passphrase of `ssh_key`. A secret."},
      {"download.headers", headers(fetch.headers), "Extra HTTP headers, as a table. Each value is a secret."},
      {"download.host_key", bind::text(fetch.host_key), "The SFTP server's fingerprint, `SHA256:...`."},
      {"download.allow_private", bind::flag(fetch.allow_private),
       "Lets host names and redirects lead to loopback, private and link-local addresses."},
      {"download.page_parameter", bind::text(fetch.page_parameter),
       "The URL's parameter that numbers the pages. It is counted up until a page is empty."},
      {"supplements", supplement_tables(shop.supplements),
       "A table for each [supplement](recipes.md#a-small-file-of-prices-and-stock), by a name of your "
       "choice."},
  };
}

Options shared_options(ShopSettings& shop) {
  FetchOptions& fetch = shop.fetch;
  GuardOptions& guards = shop.guards;
  return {
      {"currency", bind::text(shop.mapping.currency, bind::currency_code),
       "The currency where the feed names none. A feed that leaves it in [doubt](feeds.md#doubts) is held."},
      {"country", bind::text(shop.mapping.country, country_code),
       "The country whose shipping cost counts. If unset, the lowest shipping cost to any country is used."},
      {"content_from_title", bind::flag(shop.mapping.takes_content_from_title),
       "A size in the title gives the [content and unit price](feeds.md#sizes) where no field does."},
      {"expire_after", bind::duration(shop.expire_after, 1s),
       "Offers that no import has confirmed for so long go offline."},
      {"price_grace", bind::duration(shop.price_grace),
       "How long the last price stays online after one that cannot be read."},

      {"schedule.min_interval", bind::duration(shop.min_interval, 0s, std::chrono::days(365)),
       "The daemon asks a shop no more often than this."},
      {"history.keep", bind::duration(shop.keep),
       "How long the daemon keeps a version after it was replaced."},
      {"alert.frozen_after", bind::duration(shop.frozen_after, 1s),
       "A feed in which no offer changes for so long is an alert."},

      {"download.user_agent", bind::text(fetch.user_agent, bind::single_line), "Sent with HTTP requests."},
      {"download.ca_file", bind::path(fetch.ca_file), "Certificates to trust for TLS, beside the system's."},
      {"download.ftp_tls", bind::flag(fetch.ftp_tls),
       "Requires explicit TLS on an `ftp://` URL. `ftps://` is implicit TLS."},
      {"download.known_hosts", bind::path(fetch.known_hosts), "An OpenSSH file of trusted SFTP host keys."},
      {"download.ssh_key", bind::path(fetch.ssh_key), "The private key for SFTP."},
      {"download.timeout", bind::duration(fetch.timeout, 1s, 24h), "The longest that one request may take."},
      {"download.stall_timeout", bind::duration(fetch.stall_timeout, 1s, 24h),
       "The longest that a server may send under 1 KiB a second."},
      {"download.retries", bind::integer(fetch.retries, 0, 10),
       "Further tries after a broken connection or HTTP 408, 429 or 5xx."},
      {"download.retry_delay", bind::duration(fetch.retry_delay, 0s, 1min),
       "The wait before the first retry. It doubles each time."},
      {"download.settle_time", bind::duration(fetch.settle_time, 0s, 10min),
       "How long a new file that a `*` finds must stay unchanged before it counts as complete."},
      {"download.max_size", bind::size(fetch.max_size), "The largest feed, unpacked."},

      {"feed.preset", preset(shop.mapping), "The feed's dialect. Unset, it is recognised."},
      {"feed.record", bind::text(shop.read.record),
       "One offer's XML element, such as `products/product`, or JSON path, such as `data.items`. Unset, it "
       "is found."},
      {"feed.member", bind::text(shop.read.member),
       "The file to take from an archive. With a `*`, all that fit are one feed."},
      {"feed.sheet", bind::text(shop.read.sheet),
       "The sheet to take from a workbook, or with a `*` several. Unset, it is the one with an id and a "
       "price."},
      {"feed.delimiter", bind::text(shop.read.delimiter, delimiter),
       "The CSV separator. Unset, it is found."},
      {"feed.quote",
       {bind::text(shop.read.quote, quote).read, [&] { return json_string(shop.read.quote); }},
       "The CSV quote; `\"\"` for a file without quoting."},
      {"feed.encoding", bind::text(shop.read.encoding, encoding),
       "Unset, it is what the XML declaration or HTTP charset says, else UTF-8. A BOM overrides all."},
      {"feed.decimal_mark", bind::one_of(shop.mapping.decimal_mark, {",", "."}),
       "Decides prices such as `1.500`. Unset, the feed's other prices do."},
      {"feed.ignore", bind::texts(shop.mapping.ignore),
       "Fields of the feed that raise no [doubt](feeds.md#doubts)."},
      {"fields", mapping_table(shop.mapping.own, "fields"),
       "Overrides the preset, field by field; see [Mapping](mapping.md)."},
      {"rules", mapping_table(shop.mapping.own, "rules"), "Set, copy or clear fields under a condition."},
      {"filter", mapping_table(shop.mapping.own, "filter"),
       "The condition that a record must meet to be taken."},
      {"relations", mapping_table(shop.mapping.own, "relations"),
       "The tables for `relation_lookup`, by name."},
      {"inherit", mapping_table(shop.mapping.own, "inherit"),
       "Lets a variant take empty sources from its product's record."},

      {"match.by_title", bind::choice(shop.by_title, {"suggest", "accept", "off"}),
       "What a title does for an offer without a usable code: `suggest`, `accept` or `off`; see "
       "[Matching](matching.md)."},
      {"match.min_confidence_percent", bind::integer(shop.min_confidence_percent, 50, 99),
       "From this confidence on, `accept` takes a match. `pricefeed match audit` shows what each value "
       "gives."},
      {"guards.max_shrink_percent", bind::percent(guards.max_shrink_percent), "The limit of `size_shrunk`."},
      {"guards.max_growth_percent", growth_limit(guards.max_growth_percent),
       "The limit of `size_grew`. Unset, that guard is off."},
      {"guards.max_unmatched_percent", bind::percent(guards.max_unmatched_percent),
       "The limit of `unmatched_ratio`."},
      {"guards.max_removed_percent", bind::percent(guards.max_removed_percent),
       "The limit of `offers_removed`."},
      {"guards.max_price_jump_percent", bind::percent(guards.max_price_jump_percent),
       "The limit of `price_jump`."},
      {"guards.max_field_lost_percent", bind::percent(guards.max_field_lost_percent),
       "The limit of `field_lost`."},
      {"guards.max_price_shift_percent", bind::percent(guards.max_price_shift_percent),
       "The limit of `price_shift`."},
      {"guards.max_off_market_percent", bind::percent(guards.max_off_market_percent),
       "The limit of `price_off_market`."},
      {"guards.max_links_changed_percent", bind::percent(guards.max_links_changed_percent),
       "The limit of `links_changed`."},
      {"guards.max_stock_lost_percent", bind::percent(guards.max_stock_lost_percent),
       "The limit of `stock_lost`."},
      {"guards.withhold_at_percent", bind::percent(guards.withhold_at_percent),
       "At 10, a price is withheld when it falls to a tenth of the last published one, or rises tenfold. 0 "
       "is never."},
      {"guards.implausible_below_factor", factor(guards.implausible.below),
       "At 3, a price under a third of the other shops' lowest is withheld. 0 is never."},
      {"guards.implausible_above_factor", factor(guards.implausible.above),
       "At 5, a price over five times the other shops' highest is withheld. 0 is never."},
  };
}

Options shop_options(ShopSettings& shop) {
  Options options = own_options(shop);
  std::ranges::move(shared_options(shop), std::back_inserter(options));
  return options;
}

ShopSettings read_shop(const std::string& id, const Setting& table, const ShopSettings& defaults) {
  ShopSettings shop = defaults;
  shop.id = id;
  shop.file = table.file->is_console ? "" : table.file->path;
  apply(table, shop_options(shop), shop.origins);
  shop.mapping.is_own_currency = table.find("currency") != nullptr;
  if (shop.is_pushed && !shop.fetch.url.empty()) {
    table.at("push").refuse("cannot go with a url: each import would undo the pushes");
  }
  if (!shop.is_pushed && shop.fetch.url.empty()) {
    throw SettingsError("{}: url is missing. Add url = \"https://...\" {}.", table.origin(),
                        table.key.empty() ? "above the first [table]" : "to this table");
  }
  check_mapping(shop.mapping.own, Direction::inward);
  if (const Setting* supplements = table.find("supplements")) {
    shop.supplements = read_supplements(*supplements, shop, defaults);
  }
  update_fingerprint(shop);
  return shop;
}

void update_fingerprint(ShopSettings& shop) {
  // The fingerprint is stored where the site can read it, and a password could be guessed from it.
  constexpr auto left_out =
      std::to_array<std::string_view>({"download.password", "name", "contact", "expire_after", "schedule.",
                                       "history.", "alert.", "supplements"});
  constexpr auto beside_reading =
      std::to_array<std::string_view>({"url", "push", "price_grace", "download.", "match.", "guards."});
  Hash reading = hash_of(shop.mapping.zone.name(), hash_of(build_info::source_digest()));
  reading = hash_of(shop.mapping.is_own_currency ? "own currency" : "", reading);
  for (const Preset& known : *shop.mapping.presets) {
    reading = hash_of(known.name, reading + known.digest);
  }
  Hash rest = hash_of(shop.guards.has_catalog ? "catalog" : "", shop.guards.catalog_grows ? 1 : 0);
  for (const Option& option : shop_options(shop)) {
    const auto starts_it = [&](std::string_view start) { return option.key.starts_with(start); };
    if (std::ranges::none_of(left_out, starts_it)) {
      Hash& hash = std::ranges::any_of(beside_reading, starts_it) ? rest : reading;
      hash = hash_of(option.binding.show(), hash);
    }
  }
  for (const Supplement& supplement : shop.supplements) {
    rest = hash_of(supplement.name, rest + supplement.feed->fingerprint);
  }
  shop.reading_fingerprint = reading;
  shop.fingerprint = reading ^ rest;
}

}  // namespace pricefeed
