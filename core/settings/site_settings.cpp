#include "settings/site_settings.hpp"

#include <fmt/core.h>

#include "base/json/json_writer.hpp"
#include "base/net/address.hpp"
#include "base/net/url.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "settings/mapping_tables.hpp"
#include "settings/units.hpp"

namespace pricefeed {
namespace {

using namespace std::chrono_literals;

Binding time_zone(cctz::time_zone& zone) {
  return {[&](const Setting& setting) {
            setting.require(cctz::load_time_zone(setting.as_text(), &zone),
                            "must be a time zone such as \"Europe/Amsterdam\"");
          },
          [&] { return zone == cctz::local_time_zone() ? "" : json_string(zone.name()); }};
}

Binding daily_time(DailyTime& member) {
  return {[&](const Setting& setting) {
            const auto time = DailyTime::parse(setting.scalar);
            setting.require(time.has_value(), "must be a time of day such as \"05:00\"");
            member = *time;
          },
          [&] { return json_string(member.to_string()); }};
}

Binding command(std::vector<std::string>& member) {
  Binding binding = bind::texts(member);
  binding.read = [&member, read = binding.read](const Setting& setting) {
    read(setting);
    if (setting.type != Setting::Type::list && member.front().find(' ') != std::string::npos) {
      setting.refuse(R"(is run without a shell, so it is a list: ["program", "argument"])");
    }
    if (!member.empty() && member.front().find('/') != std::string::npos) {
      member.front() = setting.as_list().front().as_path();
    }
  };
  return binding;
}

Binding duration_table(std::map<std::string, Seconds>& member) {
  return {[&](const Setting& setting) {
            for (const Setting& item : setting.as_table()) {
              member[item.name] = item.as_duration();
            }
          },
          [&] {
            return inline_table(member, [](const auto& entry) {
              return toml_key(entry.first) + " = " + json_string(duration_text(entry.second));
            });
          }};
}

Binding brand_aliases(std::string& member) {
  return {[&](const Setting& setting) {
            setting.require(setting.type == Setting::Type::table,
                            R"(must be a table, such as { HP = ["Hewlett-Packard"] })");
            std::map<std::string, std::string> brand_of;
            for (const Setting& brand : setting.items) {
              brand_of[case_folded(printable(brand.name))] = brand.name;
            }
            for (const Setting& brand : setting.items) {
              member += printable(brand.name);
              for (const std::string& name : brand.as_texts()) {
                if (const std::string& first =
                        brand_of.try_emplace(case_folded(printable(name)), brand.name).first->second;
                    first != brand.name) {
                  brand.refuse(fmt::format("has {}, which is a name of {} already", printable(name),
                                           printable(first)));
                }
                member += '\t' + printable(name);
              }
              member += '\n';
            }
          },
          [&] {
            return inline_table(split(member, "\n"), [](std::string_view line) {
              const std::vector<std::string_view> names = split(line, "\t");
              return toml_key(names.front()) + " = " + json_list(std::span(names).subspan(1), json_string);
            });
          }};
}

std::string smtp_url(const Setting& setting) {
  const auto url = is_url(setting.as_text()) ? Url::parse(setting.scalar) : std::nullopt;
  setting.require(
      url && (url->scheme == "smtp" || url->scheme == "smtps") && url->username.empty(),
      R"(must be like "smtp://host:587" or "smtps://host"; a login goes in username and password)");
  return setting.scalar;
}

std::string ip_address(const Setting& setting) {
  setting.require(Address::parse(setting.as_text()).has_value(),
                  R"(must be an IP address, such as "10.0.0.7")");
  return ascii_lower(setting.scalar);
}

std::string listen_address(const Setting& setting) {
  setting.require(setting.as_text().empty() || Endpoint::parse(setting.scalar),
                  R"(must be an address and a port, such as "127.0.0.1:8080" or "[::]:8080")");
  return setting.scalar;
}

std::string public_url(const Setting& setting) {
  std::string text = setting.as_text().substr(0, setting.scalar.find_last_not_of('/') + 1);
  const auto url = is_url(text) ? Url::parse(text) : std::nullopt;
  if (!url || !url->scheme.starts_with("http") ||
      text.find_first_of("/?#@", text.find("://") + 3) != std::string::npos) {
    setting.refuse(R"(must be a web address without a path, such as "https://feeds.example.com")");
  }
  return text;
}

}  // namespace

std::string SiteSettings::console_url() const {
  if (listen.empty() || !public_url.empty()) {
    return listen.empty() ? "" : public_url;
  }
  const bool is_any_address = listen.starts_with("0.0.0.0:") || listen.starts_with("[::]:");
  return "http://" + (is_any_address ? "127.0.0.1" + listen.substr(listen.rfind(':')) : listen);
}

Options site_options(SiteSettings& site) {
  AlertOptions& alert = site.alert;
  return {
      {"state_dir", bind::path(site.state_dir),
       "Holds `pricefeed.db` and the kept feeds. A change needs a restart."},
      {"schedule.timezone", time_zone(site.defaults.mapping.zone),
       "For the schedule, and for sale dates without an offset. Unset, it is the machine's."},
      {"schedule.start", daily_time(site.schedule.start), "When the daemon starts importing."},
      {"schedule.stop", daily_time(site.schedule.stop),
       "From when no import starts. Equal to `start`: around the clock."},
      {"schedule.full_round", daily_time(site.schedule.full_round),
       "From when each feed is read whole, once a day."},
      {"download.parallel", bind::integer(site.parallel, 1, 128), "How many shops are imported at once."},
      {"download.per_host", bind::integer(site.per_host, 1, 128), "How many of them may be on one host."},
      {"alert.to", bind::texts(alert.to, bind::mail_address),
       "The operator's addresses. Without this or `from`, no mail is sent."},
      {"alert.from", bind::text(alert.from, bind::mail_address),
       "The sender, to whom shops reply. Unset, it is `pricefeed@` this machine."},
      {"alert.site_name", bind::text(alert.site_name),
       "What mails to shops call the site. Unset, it is the domain of `from`."},
      {"alert.smtp", bind::text(alert.smtp, smtp_url),
       "The mail server: `smtp://`, or `smtps://` for implicit TLS."},
      {"alert.starttls", bind::one_of(alert.starttls, {"auto", "required", "off"}),
       "`required`, `off`, or `auto`, which requires it except on loopback without a login."},
      {"alert.username", bind::secret(alert.username), "For the mail server. A secret."},
      {"alert.password", bind::secret(alert.password), "For the mail server. A secret."},
      {"alert.ca_file", bind::path(alert.ca_file),
       "Certificates to trust for the mail server, beside the system's."},
      {"alert.hook", command(alert.hook), "A program and its arguments, run without a shell for each alert."},
      {"alert.hook_timeout", bind::duration(alert.hook_timeout, 1s, 1h), "When the hook is killed."},
      {"alert.digest", daily_time(alert.digest), "When the mail about what is still open is sent."},
      {"alert.min_free", bind::size(alert.min_free), "Less room than this in the state folder is an alert."},
      {"alert.max_wal_size", bind::size(alert.max_wal_size),
       "A reader that keeps more than this in `pricefeed.db-wal` is an alert."},
      {"catalog.min_shops", bind::integer(site.min_shops, 1, 20),
       "How many shops make a product under `grow`. With 1, every offer gets a page."},
      {"catalog.grow", bind::flag(site.defaults.guards.catalog_grows),
       "Makes a product of each GTIN that several shops carry and the catalogue lacks; see "
       "[Products](products.md). `[catalog]` then needs no `url`."},
      {"match.brand_aliases", brand_aliases(site.brand_aliases),
       "A table of brands and their other names, such as `HP = [\"Hewlett-Packard\"]`."},
      {"history.feeds", duration_table(site.keep_by_feed),
       "`keep` for single feeds of free-form records, by their id."},
      {"rpc.socket", bind::path(site.socket),
       "The JSON-RPC socket. Unset, it is `rpc.sock` in systemd's runtime folder, else in `state_dir`. A "
       "change needs a restart."},
      {"http.listen", bind::text(site.listen, listen_address),
       "Where HTTP is served, such as `127.0.0.1:8080`. Unset, nowhere. A change needs a restart."},
      {"http.private_feed_hosts", bind::texts(site.private_feed_hosts, ip_address),
       "The private IP addresses from which a shop that is added in the console may be fetched."},
      {"http.public_url", bind::text(site.public_url, public_url),
       "The console's address for browsers, such as `https://feeds.example.com`. Unset, links lead to "
       "`listen`."},
      {"sinks", sink_tables(site.sinks), "A table for each [sink](sinks.md), by a name of your choice."},
  };
}

SiteSettings default_site_settings(const std::filesystem::path& presets) {
  SiteSettings site;
  site.defaults.mapping.zone = cctz::local_time_zone();
  site.defaults.mapping.presets = load_presets(presets);
  return site;
}

}  // namespace pricefeed
