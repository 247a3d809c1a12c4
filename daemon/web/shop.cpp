#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "import/stages/import.hpp"
#include "operate/actions/ordered_imports.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t runs_shown = 10;
constexpr std::int64_t offers_shown = 10;
constexpr std::int64_t log_lines_shown = 15;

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

/// The first page has the latest runs, and the latest that one can roll back to. The others have the rest.
PageData runs_of(Visit& visit, const ShopStatus& status, const std::vector<Report>& runs) {
  constexpr std::int64_t runs_per_page = 25;
  const auto published = std::ranges::find(runs, Outcome::published, &Report::outcome);
  const RunId last_published = published != runs.end() ? published->run.value() : 0;
  const RunMarks marks(visit.store(), status.feed.key);
  const ListPage page(visit, "runs", runs_per_page);
  const std::int64_t offset = std::max<std::int64_t>(0, page.offset() - runs_per_page);
  std::vector<Report> earlier = visit.store().runs().earlier(status.feed.key, runs_shown, offset,
                                                             page.offset() == 0 ? 1 : runs_per_page + 1);
  PageData list = page.offset() == 0 ? page.pager(!earlier.empty()) : page.cut(earlier);
  return list.list("runs", page.offset() == 0 ? runs : earlier, [&](const Report& run) {
    const bool can_go_back =
        visit.grant.can_edit() && run.outcome == Outcome::published && run.run != last_published;
    PageData row = run_of(visit, run);
    return marks.add_to(row, run.outcome == Outcome::published ? run.run.value() : 0)
        .text("rollback_link",
              can_go_back ? step_link("rollback", status.shop, std::to_string(run.run.value())) : "");
  });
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
  const auto done = std::ranges::find(runs, parse_integer(visit["ran"]), &Report::run);
  PageData page;
  page.text("shop", shop)
      .text("name", status.name)
      .section("badge", badge_of(status))
      .flag("is_catalog", shop == catalog_id);
  page.text("remarks", visit.grant.is_staff() ? remarks_on(status, visit.now) : "")
      .flag("is_pushed", status.is_pushed);
  page.list("steps", steps_for(visit, status))
      .text("import_link", visit.grant.can_edit() ? import_progress_link(visit, shop) : "");
  page.text("mapping_link",
            visit.grant.can_edit() && shop != catalog_id ? link("/mapping", {{"shop", shop}}) : "");
  page.text("report_link", shop != catalog_id ? link("/report", {{"shop", shop}}) : "");
  page.flag("can_import", visit.grant.can_edit() && own && !status.is_pushed && !feed.paused)
      .text("check_link", own ? link("/check", {{"shop", shop}}) : "");
  page.section("done", done != runs.end() ? std::optional(run_of(visit, *done)) : std::nullopt)
      .list("reasons", reasons_of(visit, troubles_of(status, visit.now), Remedies::offered));
  page.text("held_link", status.held ? link("/held", {{"shop", shop}}) : "");
  page.text("online", grouped(status.online))
      .text("matched", status.online > 0 ? percent_text(feed.matched, feed.offers) : "")
      .text("unmatched", feed.offers > feed.matched ? grouped(feed.offers - feed.matched) : "");
  page.text("review_link", link("/review", {{"shop", shop}}))
      .text("confirmed", ago(feed.confirmed_at, visit.now))
      .text("changed", ago(feed.changed_at, visit.now));
  page.list("plots", plots_of(visit, status)).section("run_list", runs_of(visit, status, runs));
  page.list("faults",
            faults_of(visit, last_read != runs.end() ? last_read->warnings : std::vector<Warning>(), shop));
  page.number("faults_run", last_read != runs.end() ? last_read->run : std::nullopt).text("q", visit["q"]);
  page.section("source", own ? source_fields_of(survey_kept_file(store, *own)) : std::nullopt);
  page.section("offer_list", shop != catalog_id
                                 ? std::optional(offer_list_of(visit, shop, visit["q"], offers_shown))
                                 : std::nullopt);
  const ListPage log(visit, "log", log_lines_shown);
  std::vector<Override> overrides =
      store.overrides().recent(feed.key, std::nullopt, log.size() + 1, log.offset());
  page.section("log_pages", log.cut(overrides)).list("overrides", overrides_of(visit, overrides));
  return visit.show("shop", status.name.empty() ? shop : status.name, page);
}

HttpResponse import_now(Visit& visit) {
  const std::string shop = visit.shop();
  const Report report = import_on_request(visit.store(), *visit.settings().at(shop), visit.import_options());
  visit.tell_alerts_of(shop);
  if (!report.run) {
    throw PageError(503, report.reasons.front().message());
  }
  return redirect(link("/shop", {{"shop", shop}, {"ran", std::to_string(*report.run)}}));
}

}  // namespace pricefeed::web
