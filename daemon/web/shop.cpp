#include <fmt/core.h>

#include "import/import.hpp"
#include "operate/ordered_imports.hpp"
#include "store/published.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t runs_shown = 10;
constexpr std::int64_t offers_shown = 10;
constexpr std::int64_t offers_found = 100;

PageList plots_of(Visit& visit, const ShopStatus& status) {
  std::vector<Step> offers;
  std::vector<Step> rates;
  auto trend = visit.store().runs().trend(status.feed.key, 1000);
  if (!trend.empty()) {  // A pin or the catalogue changes the matches without a run.
    trend.push_back({visit.now, status.feed.offers, status.feed.matched});
  }
  for (const auto& [time, count, matched] : trend) {
    offers.push_back({time, count});
    rates.push_back({time, count == 0 ? std::nullopt : std::optional(matched * 1000 / count)});
  }
  std::vector plots{plot_of(visit, status.shop == catalog_id ? "Products" : "Offers", offers, grouped)};
  if (status.shop != catalog_id) {
    plots.push_back(plot_of(visit, "Match rate", rates, [](std::int64_t permille) {
      return fmt::format("{}%", static_cast<double>(permille) / 10);
    }));
  }
  std::erase(plots, std::nullopt);
  return page_list(plots, [](const auto& plot) { return *plot; });
}

PageData run_of(const Visit& visit, const Report& run) {
  return PageData()
      .number("run", run.run)
      .text("time", visit.when(run.time))
      .section("badge", badge_of(run.outcome))
      .text("summary", summary_of(run))
      .text("codes", run.waived.empty() ? codes_of(run.reasons) : "in spite of " + codes_of(run.waived));
}

PageList steps_for(const Visit& visit, const ShopStatus& status) {
  const auto step = [&](const char* name, std::string_view words) {
    return PageData().text("words", words).text("link", step_link(name, status.shop));
  };
  return !visit.grant.can_edit()
             ? PageList()
             : PageList{status.feed.paused ? step("resume", "Resume…") : step("pause", "Pause…"),
                        step("waive", "Waive…"), step("snooze", "Snooze…")};
}

PageList offers_of(Visit& visit, const std::string& shop) {
  PageList rows;
  Published(visit.store())
      .search(shop, visit["q"], visit["q"].empty() ? offers_shown : offers_found,
              [&](const PublishedOffer& row) {
                rows.push_back(PageData()
                                   .text("id", row.offer.id)
                                   .text("link", offer_link(shop, row.offer.id))
                                   .text("title", printable(row.offer.title, 200))
                                   .text("price", price_text(row.offer))
                                   .text("product", row.product_id)
                                   .text("product_link", product_link(row.product_id)));
              });
  return rows;
}

}  // namespace

HttpResponse show_shop(Visit& visit) {
  const std::string shop = visit.shop();
  Store& store = visit.store();
  const ShopStatus status = status_of(store, visit.settings(), shop, visit.now);
  const ShopPointer own = visit.settings().find(shop);
  const FeedState& feed = status.feed;
  const std::vector<Report> runs = store.runs().recent(feed.key, runs_shown);
  const auto last_read =
      std::ranges::find_if(runs, [](const Report& run) { return !summary_of(run).empty(); });
  const auto last_published = std::ranges::find(runs, Outcome::published, &Report::outcome);
  const auto done = std::ranges::find(runs, parse_integer(visit["ran"]), &Report::run);
  PageData page;
  page.text("shop", shop)
      .text("name", status.name)
      .section("badge", badge_of(status))
      .flag("is_catalog", shop == catalog_id);
  page.text("remarks", visit.grant.is_staff() ? remarks_on(status, visit.now) : "")
      .flag("is_pushed", status.is_pushed);
  page.list("steps", steps_for(visit, status));
  page.flag("can_import", visit.grant.can_edit() && own && !status.is_pushed && !feed.paused)
      .text("check_link", own ? link("/check", {{"shop", shop}}) : "");
  page.section("done", done != runs.end() ? std::optional(run_of(visit, *done)) : std::nullopt)
      .list("reasons", reasons_of(visit, troubles_of(status, visit.now)));
  page.text("held_link", status.held ? link("/held", {{"shop", shop}}) : "");
  page.text("online", grouped(status.online))
      .text("matched", percent_text(feed.matched, feed.offers))
      .text("unmatched", feed.offers > feed.matched ? grouped(feed.offers - feed.matched) : "");
  page.text("review_link", link("/review", {{"shop", shop}}))
      .text("confirmed", ago(feed.confirmed_at, visit.now))
      .text("changed", ago(feed.changed_at, visit.now));
  page.list("plots", plots_of(visit, status)).list("runs", runs, [&](const Report& run) {
    const bool can_go_back =
        visit.grant.can_edit() && run.outcome == Outcome::published && run.run != last_published->run;
    return run_of(visit, run)
        .text("rollback_link",
              can_go_back ? step_link("rollback", shop, std::to_string(run.run.value())) : "");
  });
  page.list("faults",
            faults_of(visit, last_read != runs.end() ? last_read->warnings : std::vector<Warning>(), shop));
  page.number("faults_run", last_read != runs.end() ? last_read->run : std::nullopt)
      .text("explain_link", offer_link(shop, visit["q"]));
  page.section("source", own ? source_fields_of(survey_kept_file(store, *own)) : std::nullopt)
      .text("q", visit["q"])
      .list("offers", offers_of(visit, shop));
  return visit.show(
      "shop", status.name.empty() ? shop : status.name,
      page.list("overrides", overrides_of(visit, store.overrides().recent(feed.key, std::nullopt, 15))));
}

HttpResponse import_now(Visit& visit) {
  const std::string shop = visit.shop();
  const Report report = import_on_request(visit.store(), *visit.settings().at(shop), visit.import_options());
  visit.tell_alerts_of(shop);
  if (!report.run) {
    throw PageError(500, report.reasons.front().message());
  }
  return redirect(link("/shop", {{"shop", shop}, {"ran", std::to_string(*report.run)}}));
}

}  // namespace pricefeed::web
