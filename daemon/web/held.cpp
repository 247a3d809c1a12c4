#include <fmt/core.h>

#include "guard/guards.hpp"
#include "inspect/held_samples.hpp"
#include "operate/ordered_imports.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

PageData sample_of(const Visit& visit, const std::string& shop, const Sample& sample) {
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
      .text("link", shop == catalog_id ? product_link(offer.id) : offer_link(shop, offer.id))
      .text("title", printable(offer.title, 120));
  row.flag("is_absurd", sample.is_withheld);
  return row.text("before", price(sample.before))
      .text("after", price(sample.after))
      .text("others", in_words(others));
}

}  // namespace

HttpResponse show_held(Visit& visit) {
  const std::string shop = visit.shop();
  const auto held = held_report(visit.store(), shop);
  if (!held) {
    return redirect(shop_link(shop));
  }
  ImportOptions options = visit.options();
  options.processing = &visit.backend.large_jobs;
  const Samples samples = sample_held_changes(visit.store(), *visit.settings().at(shop), options);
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
  add("Would change", samples.changed, held->counts.changed, "The largest");
  add("Would go offline", samples.removed, held->counts.removed, "The first");
  add("Would be added", samples.added, held->counts.added, "The first");
  PageData page;
  page.text("shop", shop)
      .text("shop_link", shop_link(shop))
      .number("run", held->run)
      .text("time", visit.when(held->time))
      .flag("is_paused", visit.store().feeds().find(shop).value().paused);
  page.list("reasons", reasons_of(visit, held->reasons))
      .list("counts", counts_of(*held))
      .list("groups", groups);
  return visit.show("held", shop + ": held import", page.list("faults", faults_of(visit, held->warnings)));
}

HttpResponse approve_run(Visit& visit) {
  const std::string shop = visit.shop();
  const auto run = parse_integer(visit["run"]);
  if (!run) {
    throw PageError(400, "An approval names its run.");
  }
  ImportOptions options = visit.options();
  options.by.note = visit["note"];
  options.processing = &visit.backend.large_jobs;
  const Report report =
      approve(visit.store(), *visit.settings().at(shop), run, options, Successor::if_the_same);
  visit.tell_alerts_of(shop);
  return redirect(link("/shop", {{"shop", shop}, {"ran", std::to_string(report.run.value_or(0))}}));
}

}  // namespace pricefeed::web
