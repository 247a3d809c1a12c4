#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "model/request_error.hpp"
#include "operate/actions/ordered_imports.hpp"
#include "operate/inspect/held_samples.hpp"
#include "operate/inspect/history.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {

static PageData sample_of(const Visit& visit, const std::string& shop, const Sample& sample) {
  const Offer& offer = sample.after ? *sample.after : *sample.before;
  const auto price = [&](const std::optional<Offer>& one) {
    return one ? price_text(as_published(*one, visit.now)) : "";
  };
  std::vector<FieldChange> others = sample.before && sample.after
                                        ? changes_between(*sample.before, *sample.after)
                                        : std::vector<FieldChange>();
  std::erase_if(others, [](const FieldChange& change) {
    return change.field == "price" || change.field == "currency";
  });
  PageData row;
  row.text("id", offer.id)
      .text("link", shop != catalog_id ? offer_link(shop, offer.id)
                    : sample.before    ? product_link(offer.id)
                                       : "")
      .text("title", printable(offer.title, 120));
  row.text("offline_before", offline_word(sample.offline_before))
      .text("offline_after", offline_word(sample.offline_after));
  return row.text("before", price(sample.before))
      .text("after", price(sample.after))
      .text("others", in_words(others));
}

PageList sample_groups_of(const Visit& visit, const std::string& shop, const Samples& samples) {
  PageList groups;
  const auto add = [&](std::string_view heading, const std::vector<Sample>& some, std::int64_t count,
                       std::string_view which) {
    if (!some.empty()) {
      groups.push_back(
          PageData()
              .text("heading", heading)
              .text("count", grouped(count))
              .text("which", count > std::ssize(some) ? fmt::format("{} {}", which, some.size()) : "")
              .list("samples", some, [&](const Sample& sample) { return sample_of(visit, shop, sample); }));
    }
  };
  add("Would change", samples.changed, samples.counts.changed, "The largest");
  add("Would go offline", samples.removed, samples.counts.removed, "The first");
  add("Would be added", samples.added, samples.counts.added, "The first");
  return groups;
}

static PageList counts_of(const Report& report) {
  const Counts& counts = report.counts;
  const std::vector<std::pair<std::string_view, std::int64_t>> figures{
      {report.shop == catalog_id ? "Products" : "Offers", counts.offers},
      {"Added", counts.added},
      {"Changed", counts.changed},
      {"Removed", counts.removed},
      {"Skipped", counts.skipped + counts.filtered}};
  return page_list(figures, [](const auto& figure) {
    return PageData().text("label", figure.first).text("value", grouped(figure.second));
  });
}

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
  PageData page = ListPage(visit, "shops", 50).paginate(rows);
  return visit.show("held_shops", "Held imports", page.list("shops", rows));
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
