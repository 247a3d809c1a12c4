
#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t shops_per_page = 100;
constexpr std::int64_t troubled_per_page = 20;

PageData round_of(const Visit& visit) {
  const RoundState outlook = visit.backend.daemon.snapshot().outlook;
  PageData round;
  round.text("running", outlook.running.empty() ? "" : "Importing " + listed(outlook.running, 4))
      .flag("is_open", outlook.is_open);
  if (outlook.next) {
    round.text("next", *outlook.next <= visit.now ? "now" : "in " + roughly(*outlook.next - visit.now))
        .text("next_at", visit.when(*outlook.next));
  }
  return round.text("full_round", visit.when(visit.settings().site.schedule.full_round.next(
                                      visit.now, visit.settings().site.zone())));
}

PageData row_of(const Visit& visit, const ShopStatus& status) {
  const std::vector<Reason> troubles = troubles_of(status, visit.now);
  PageData row;
  row.text("shop", status.shop)
      .text("name", status.name)
      .text("link", shop_link(status.shop))
      .section("badge", badge_of(status));
  row.text("online", grouped(status.online))
      .text("matched", status.shop == catalog_id || status.online == 0
                           ? ""
                           : percent_text(status.feed.matched, status.feed.offers));
  row.text("confirmed", ago(status.feed.confirmed_at, visit.now))
      .text("remarks", remarks_on(status, visit.now))
      .text("codes", codes_of(troubles));
  row.text("trouble",
           troubles.empty() ? remarks_on(status, visit.now) : printable(troubles.front().what, 220));
  return row.text("held_link", status.held ? link("/held", {{"shop", status.shop}}) : "");
}

bool is_found_by(const ShopStatus& status, const std::string& words, Time now) {
  const std::string text =
      plain_letters(printable(fmt::format("{} {} {} {} {}", status.shop, status.name, name_of(status.state),
                                          status.outcome_name(), codes_of(troubles_of(status, now))),
                              2000));
  return std::ranges::all_of(split(words, " "),
                             [&](std::string_view word) { return text.find(word) != std::string::npos; });
}

}  // namespace

HttpResponse show_overview(Visit& visit) {
  if (!visit.grant.is_staff()) {
    return redirect(shop_link(visit.grant.shop));
  }
  const std::vector<ShopStatus> all = statuses(visit.store(), visit.settings(), visit.now);
  const std::string words = plain_letters(visit["q"]);
  std::multimap<std::int64_t, const ShopStatus*, std::greater<>> by_stake;
  std::vector<const ShopStatus*> found;
  Counts totals;
  std::int64_t shops = 0;
  std::int64_t online = 0;
  for (const ShopStatus& status : all) {
    if (const auto stake = offers_at_stake(visit.store(), status, visit.now)) {
      by_stake.emplace(*stake, &status);
    }
    if (words.empty() || is_found_by(status, words, visit.now)) {
      found.push_back(&status);
    }
    if (status.shop != catalog_id) {
      ++shops;
      online += status.online;
      totals.offers += status.online > 0 ? status.feed.offers : 0;
      totals.matched += status.online > 0 ? status.feed.matched : 0;
    }
  }
  std::vector<const ShopStatus*> troubled;
  std::ranges::transform(by_stake, std::back_inserter(troubled), [](const auto& one) { return one.second; });
  const auto row = [&](const ShopStatus* status) { return row_of(visit, *status); };
  const auto sinks = sink_trouble(visit.store(), visit.settings().site, visit.now);
  std::vector<Reason> site_troubles = visit.backend.daemon.snapshot().database_troubles;
  if (sinks) {
    site_troubles.push_back(*sinks);
  }
  if (!visit.settings().site_error.empty()) {
    site_troubles.push_back({Code::settings_invalid, visit.settings().site_error});
  }
  std::ranges::move(other_site_alerts(visit.store(), site_troubles), std::back_inserter(site_troubles));
  const bool has_catalog = visit.store().feeds().catalog().offers > 0;
  const ListPage list(visit, "shops", shops_per_page);
  PageData page = list.paginate(found);
  page.section("round", round_of(visit))
      .text("shop_count", grouped(shops))
      .text("online_count", grouped(online))
      .text("matched_share", has_catalog ? percent_text(totals.matched, totals.offers) : "");
  page.flag("has_catalog", has_catalog).flag("has_unmatched", has_catalog && totals.matched < totals.offers);
  page.list("reasons", reasons_of(visit, site_troubles))
      .text("troubled_count", troubled.empty() ? "" : grouped(std::ssize(troubled)));

  page.flag("has_several_held",
            std::ranges::count_if(all, [](const ShopStatus& status) { return status.held.has_value(); }) > 1);
  page.section("troubled_pages", ListPage(visit, "attention", troubled_per_page).paginate(troubled))
      .list("troubled", troubled, row);
  page.text("q", visit["q"])
      .flag("is_browsing", !words.empty() || list.offset() > 0)
      .list("shops", found, row);
  return visit.show("overview", "Overview", page);
}

}  // namespace pricefeed::web
