#include <fmt/core.h>

#include "guard/guards.hpp"
#include "inspect/held_samples.hpp"
#include "model/request_error.hpp"
#include "operate/ordered_imports.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"
#include "web/pages.hpp"
#include "web/paging.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
/// Approves the run that the page showed. Throws a RequestError unless that publishes it.
static Report approve_shown(Visit& visit, const std::string& shop, RunId run) {
  Report report =
      approve(visit.store(), *visit.settings().at(shop), run, visit.import_options(), Successor::if_the_same);
  visit.tell_alerts_of(shop);
  if (!is_accepted(report.outcome)) {
    throw RequestError("The approval did not publish the feed, which is now {} for another reason. {}",
                       name_of(report.outcome), report.reasons.front().message());
  }
  return report;
}

HttpResponse show_held(Visit& visit) {
  const std::string shop = visit.shop();
  const auto held = held_report(visit.store(), shop);
  if (!held) {
    return redirect(shop_link(shop));
  }
  const std::string slow_part = visit.slow_part_link(shop);
  const Samples samples = !slow_part.empty() ? Samples{}
                                             : sample_held_changes(visit.store(), *visit.settings().at(shop),
                                                                   visit.import_options());
  const PageList groups = sample_groups_of(visit, shop, samples);
  PageData page;
  page.text("shop", shop)
      .text("shop_link", shop_link(shop))
      .number("run", held->run)
      .text("time", visit.when(held->time))
      .flag("is_paused", visit.store().feeds().find(shop).value().paused);
  page.text("slow_part", slow_part).text("mapping_link", link("/mapping", {{"shop", shop}}));
  page.list("reasons", reasons_of(visit, held->reasons, Remedies::offered))
      .list("counts", counts_of(groups.empty() ? *held : Report{.shop = shop, .counts = samples.counts}))
      .list("groups", groups);
  return visit.show("held", shop + ": held import",
                    page.list("faults", faults_of(visit, held->warnings, shop)));
}

HttpResponse approve_run(Visit& visit) {
  const std::string shop = visit.shop();
  const auto run = parse_integer(visit["run"]);
  if (!run) {
    throw PageError(400, "An approval names its run.");
  }
  const Report report = approve_shown(visit, shop, *run);
  return redirect(link("/shop", {{"shop", shop}, {"ran", std::to_string(report.run.value_or(0))}}));
}

HttpResponse show_held_shops(Visit& visit) {
  PageList rows;
  for (const auto& [id, shop] : visit.settings().shops) {
    if (const auto held = held_report(visit.store(), id)) {
      rows.push_back(PageData()
                         .text("shop", id)
                         .text("held_link", link("/held", {{"shop", id}}))
                         .number("run", held->run)
                         .flag("is_paused", visit.store().feeds().state_of(id).paused)
                         .text("summary", summary_of(*held))
                         .list("reasons", reasons_of(visit, held->reasons)));
    }
  }
  PageData page = ListPage(visit, "shops", 50).cut_whole(rows);
  return visit.show("held_shops", "Held imports", page.flag("has_shops", !rows.empty()).list("shops", rows));
}

HttpResponse approve_several(Visit& visit) {
  constexpr std::string_view prefix = "run:";
  PageList results;
  for (const auto& [name, value] : visit.body->fields) {
    const auto run = parse_integer(value);
    if (const std::string shop = name.substr(std::min(name.size(), prefix.size()));
        name.starts_with(prefix) && run && visit.settings().shops.contains(shop)) {
      PageData& result = results.emplace_back().text("shop", shop).text("shop_link", shop_link(shop));
      try {
        if (visit.store().feeds().state_of(shop).paused) {
          throw RequestError("It is paused, so it is approved only from its own page.");
        }
        result.text("outcome", "Published " + summary_of(approve_shown(visit, shop, *run)) + ".")
            .text("tone", "good");
      } catch (const RequestError& error) {
        result.text("outcome", error.what()).text("tone", "bad");
      }
    }
  }
  if (results.empty()) {
    throw PageError(400, "Tick the shops to approve.");
  }
  return visit.show("approved", "Approvals", PageData().list("results", results));
}

}  // namespace pricefeed::web
