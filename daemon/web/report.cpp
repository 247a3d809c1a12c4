#include "operate/inspect/quality.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {

namespace {

/// The report that the request asks for. A shop's visitor gets that shop's.
struct AskedReport {
  explicit AskedReport(Visit& visit)
      : shop(visit.shop_or_all()),
        period(visit["since"].empty() ? "30d" : visit["since"]),
        sort(visit["sort"].empty() ? "cause" : visit["sort"]),
        since(period_start(period, visit.settings().site.zone(), visit.now)) {
    visit.require_own_shop();
    if (shop == catalog_id) {
      throw PageError(404, "There is no such shop.");
    }
    qualities = feed_qualities(visit.store(), visit.settings(), shop, since, visit.now, sort);
  }

  std::string shop;
  std::string period;
  std::string sort;
  Time since;
  std::vector<FeedQuality> qualities;
};

PageData quality_row(const Visit& visit, const FeedQuality& one, const std::string& period) {
  return PageData()
      .text("shop", one.shop)
      .text("link", link("/report", {{"shop", one.shop}, {"since", period}}))
      .list("cells", quality_columns().subspan(1), [&](const QualityColumn& column) {
        const bool is_cause = column.name == "cause" && one.cause;
        return PageData()
            .text("heading", column.heading)
            .text("text", column.text(one, visit.now))
            .text("meaning", is_cause ? info_of(stored_code(one.cause->code)).meaning : "")
            .text("tone", !is_cause             ? ""
                          : one.is_in_trouble() ? "bad"
                                                : "calm");
      });
}

PageData incident_row(const Visit& visit, const Incident& incident) {
  // Some messages name the site's own files.
  const std::string message = visit.grant.is_staff()
                                  ? incident.message
                                  : told_to_shop({stored_code(incident.code), incident.message});
  return PageData()
      .text("time", visit.when(incident.since))
      .text("code", incident.code)
      .text("message", printable(message, 600))
      .text("lasted", incident.until ? roughly(*incident.until - incident.since) : "");
}

}  // namespace

HttpResponse show_report(Visit& visit) {
  constexpr auto periods = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"1d", "A day"}, {"7d", "A week"}, {"30d", "30 days"}, {"90d", "90 days"}, {"365d", "A year"}});
  AskedReport report(visit);
  PageData page = ListPage(visit, "shops", 100).paginate(report.qualities);
  page.text("only_shop", report.shop)
      .text("shop_link", shop_link(report.shop))
      .text("since", visit.when(report.since));
  page.text("csv_link",
            link("/report.csv", {{"shop", report.shop}, {"since", report.period}, {"sort", report.sort}}));
  page.list("columns", quality_columns(), [&](const QualityColumn& column) {
    const std::string name(column.name);
    return PageData()
        .text("heading", column.heading)
        .text("arrow", report.sort == name         ? "↓"
                       : report.sort == "-" + name ? "↑"
                                                   : "")
        .text("link", link("/report", {{"shop", report.shop},
                                       {"since", report.period},
                                       {"sort", report.sort == name ? "-" + name : name}}));
  });
  page.list("periods", periods, [&](const auto& period) {
    return PageData()
        .text("words", period.second)
        .flag("is_chosen", period.first == report.period)
        .text("link",
              link("/report",
                   {{"shop", report.shop}, {"since", std::string(period.first)}, {"sort", visit["sort"]}}));
  });
  page.list("shops", report.qualities,
            [&](const FeedQuality& one) { return quality_row(visit, one, report.period); });
  std::vector<Incident> incidents = report.shop.empty() || report.qualities.empty()
                                        ? std::vector<Incident>()
                                        : report.qualities.front().incidents;
  std::ranges::reverse(incidents);
  page.section("incident_pages", ListPage(visit, "incidents", 25).paginate(incidents));
  return visit.show("report", "Report", page.list("incidents", incidents, [&](const Incident& one) {
    return incident_row(visit, one);
  }));
}

HttpResponse download_report(Visit& visit) {
  const AskedReport report(visit);
  return {200,
          quality_csv(report.qualities, report.since, visit.now),
          "text/csv; charset=utf-8",
          {{"Content-Disposition", R"(attachment; filename="report.csv")"}}};
}

}  // namespace pricefeed::web
