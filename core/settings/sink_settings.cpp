#include "settings/sink_settings.hpp"

#include <algorithm>

#include "base/net/amqp_address.hpp"
#include "base/net/postgres_address.hpp"
#include "base/net/url.hpp"

namespace pricefeed {
namespace {

using namespace std::chrono_literals;

std::vector<std::string> keys_for(SinkType type) {
  std::vector<std::string> keys{"type", "feeds", "alert_after"};
  if (type == SinkType::folder) {
    keys.insert(keys.end(), {"path", "format"});
  } else if (type == SinkType::postgresql) {
    keys.insert(keys.end(), {"url", "timeout", "schema", "server"});
  } else if (type == SinkType::webhook) {
    keys.insert(keys.end(), {"url", "timeout", "ca_file", "secret"});
  } else {
    keys.insert(keys.end(), {"url", "timeout", "ca_file", "queue", "exchange"});
  }
  return keys;
}

std::string short_name(const Setting& setting) {
  const std::string& name = setting.as_text();
  setting.require(!name.empty() && name.size() <= 63 && printable(name) == name,
                  "must be a name of up to 63 bytes");
  return name;
}

SinkOptions read_sink(const Setting& table) {
  table.as_table();
  SinkOptions sink;
  bind::choice(sink.type, sink_type_names).read(table.at("type"));
  table.allow_only(keys_for(sink.type));
  Origins unused;
  apply(table, sink_options(sink), unused);
  if (sink.type == SinkType::folder) {
    table.at("path");
  } else if (sink.type == SinkType::rabbitmq && !AmqpAddress::parse(sink.url)) {
    table.at("url").refuse("must be like \"amqp://user:password@host:5672/vhost\"");
  } else if (sink.type == SinkType::postgresql && !postgres_destination(sink.url)) {
    table.at("url").refuse(
        "must be like \"postgresql://user:password@host/database\", with only options that libpq knows. In "
        "the password, write % as %25, / as %2F and @ as %40");
  } else if (sink.type == SinkType::webhook) {
    const auto url = is_url(sink.url) ? Url::parse(sink.url) : std::nullopt;
    table.at("url").require(url && (url->scheme == "http" || url->scheme == "https"),
                            "must be an http or https URL");
    table.at("secret").require(!sink.secret.empty(), "must not be empty");
  }
  return sink;
}

std::string show_sinks(const std::map<std::string, SinkOptions>& sinks, bool is_masked) {
  return inline_table(sinks, [&](const auto& entry) {
    auto [name, sink] = entry;
    Options options = sink_options(sink);
    std::erase_if(options, [keys = keys_for(sink.type)](const Option& option) {
      return std::ranges::count(keys, option.key) == 0;
    });
    return show_table(name, options, is_masked);
  });
}

}  // namespace

Options sink_options(SinkOptions& sink) {
  return {
      {"type", bind::choice(sink.type, sink_type_names), "`postgresql`, `rabbitmq`, `webhook` or `folder`."},
      {"feeds", bind::texts(sink.feeds), "The feed ids to follow. Unset, all."},
      {"alert_after", bind::duration(sink.alert_after), "A sink that has failed for so long is an alert."},
      {"url", bind::secret(sink.url),
       "The database as a libpq URL; the broker, `amqp://` or `amqps://`; or the webhook. A secret."},
      {"timeout", bind::duration(sink.timeout, 1s, 1h),
       "The longest wait for the other side. A database gets longer for a large transaction."},
      {"ca_file", bind::path(sink.ca_file), "Certificates to trust for TLS."},
      {"secret", bind::secret(sink.secret), "The key of a webhook's signature. A secret."},
      {"queue", bind::text(sink.queue), "The RabbitMQ queue. It is declared if it is not there."},
      {"exchange", bind::text(sink.exchange), "An existing exchange to publish to instead."},
      {"schema", bind::text(sink.schema, short_name),
       "The PostgreSQL schema. It is created if it is not there."},
      {"server", bind::text(sink.server, short_name),
       "This installation's name among those that write to one schema. Unset, it makes one and keeps it."},
      {"path", bind::path(sink.path), "The folder."},
      {"format", bind::one_of(sink.format, {"jsonl", "csv"}), "Of the folder's files: `jsonl` or `csv`."},
  };
}

Binding sink_tables(std::map<std::string, SinkOptions>& sinks) {
  return {[&](const Setting& setting) {
            for (const Setting& table : setting.as_table()) {
              sinks[table.name] = read_sink(table);
            }
          },
          [&] { return show_sinks(sinks, false); }, [&] { return show_sinks(sinks, true); }};
}

}  // namespace pricefeed
