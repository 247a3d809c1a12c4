#include "api/routes.hpp"
#include "base/json/json_writer.hpp"
#include "base/text/wording.hpp"
#include "operate/inspect/status.hpp"
#include "store/delivery/sinks.hpp"

namespace pricefeed::api {
namespace {

/// Prometheus's text format.
class PrometheusText {
 public:
  void begin(std::string_view name, std::string_view help) {
    name_ = fmt::format("pricefeed_{}", name);
    text += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help,
                        name.ends_with("_total") ? "counter" : "gauge");
  }

  template <class Number>
  void add(Number value, std::string_view labels = "") {
    text += labels.empty() ? fmt::format("{} {}\n", name_, value)
                           : fmt::format("{}{{{}}} {}\n", name_, labels, value);
  }

  static std::string label(std::string_view name, std::string_view value) {
    return fmt::format("{}={}", name, json_string(printable(value)));
  }

  std::string text;

 private:
  std::string name_;
};

std::string metrics(Store& store, const SharedState& shared) {
  const std::vector<ShopStatus> shops = statuses(store, *shared.settings, system_now());
  PrometheusText page;
  const auto per_shop = [&](std::string_view name, std::string_view help, const auto& value_of) {
    page.begin(name, help);
    for (const ShopStatus& shop : shops) {
      page.add(static_cast<std::int64_t>(value_of(shop)), PrometheusText::label("shop", shop.shop));
    }
  };
  const auto seconds = [](std::optional<Time> time) {
    return time.value_or(Time{}).time_since_epoch().count();
  };
  per_shop("shop_last_success_timestamp_seconds", "When the shop's feed was last accepted; 0 if never.",
           [&](const ShopStatus& shop) { return seconds(shop.feed.confirmed_at); });
  per_shop("shop_last_change_timestamp_seconds", "When an offer last changed; 0 if never.",
           [&](const ShopStatus& shop) { return seconds(shop.feed.changed_at); });
  per_shop("shop_offers", "Offers online.", [](const ShopStatus& shop) { return shop.online; });
  per_shop("shop_matched_offers", "Offers that have a product.",
           [](const ShopStatus& shop) { return shop.feed.matched; });
  per_shop("shop_failures", "Failed imports in a row.",
           [](const ShopStatus& shop) { return shop.feed.failures; });

  page.begin("shop_status", "The shop's state and last outcome.");
  for (const ShopStatus& shop : shops) {
    page.add(1,
             fmt::format("{},{},{}", PrometheusText::label("shop", shop.shop),
                         PrometheusText::label("state", name_of(shop.state)),
                         PrometheusText::label("outcome", shop.last ? name_of(shop.last->outcome) : "none")));
  }
  page.begin("imports_total", "Imports since the daemon started.");
  for (const Outcome outcome :
       {Outcome::published, Outcome::unchanged, Outcome::held, Outcome::rejected, Outcome::failed}) {
    page.add(shared.imports.contains(outcome) ? shared.imports.at(outcome) : 0,
             PrometheusText::label("outcome", name_of(outcome)));
  }
  page.begin("imports_under_way", "Imports that run or wait for their turn.");
  page.add(shared.outlook.running.size());
  page.begin("alerts_open", "Alerts that are open.");
  page.add(shared.open_alerts);
  page.begin("alerts_unsent", "Mails and hook calls in the outbox.");
  page.add(shared.unsent_alerts);
  page.begin("sink_failing", "Whether the sink's last delivery failed.");
  for (const auto& [name, sink] : shared.settings->site.sinks) {
    page.add(Sinks(store).find(name).failing_since ? 1 : 0, PrometheusText::label("sink", name));
  }
  return page.text;
}

}  // namespace

HttpResponse serve_metrics(ServerContext& backend) {
  RequestContext call(backend, {});
  return {200, metrics(call.store(), backend.daemon.snapshot()), "text/plain; version=0.0.4; charset=utf-8"};
}

HttpResponse serve_health(ServerContext& backend) {
  const SharedState shared = backend.daemon.snapshot();
  if (std::chrono::steady_clock::now() - shared.heartbeat > std::chrono::seconds(30)) {
    return {503, "The scheduler is stuck.\n"};
  }
  for (const Reason& trouble : shared.database_troubles) {
    if (trouble.code != Code::offers_differ) {
      return {503, fmt::format("{}\n", info_of(trouble.code).meaning)};
    }
  }
  return shared.write_failures.empty() ? HttpResponse{200, "ok\n"}
                                       : HttpResponse{503, "The state folder cannot be written.\n"};
}

}  // namespace pricefeed::api
