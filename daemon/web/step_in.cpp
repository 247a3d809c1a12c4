#include "web/pages.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

static const OverrideStep& step_of(const Visit& visit) {
  for (const std::span<const OverrideStep> steps :
       {offer_steps(), shop_steps(), review_steps(), settings_steps()}) {
    if (const auto step = std::ranges::find(steps, visit["step"], &OverrideStep::name); step != steps.end()) {
      return *step;
    }
  }
  throw PageError(404, "There is no such action.");
}

/// A step that is taken from one of the queues leads back to its place there.
static std::string way_back(Visit& visit, const OverrideStep& step) {
  const std::string queue = visit["from"];
  return queue == "suspects" || queue == "review"
             ? link("/" + queue, {{"shop", visit["only_shop"]}, {"page", visit["page"]}, {"at", visit["at"]}})
             : step.page(visit);
}

HttpResponse preview_step(Visit& visit) {
  const OverrideStep& step = step_of(visit);
  Preview preview = step.preview(visit);
  for (const char* name : {"step", "shop", "id", "from", "only_shop", "page", "at"}) {
    preview.shown.emplace_back(name, visit[name]);
  }
  preview.more.text("button", preview.button)
      .text("back", way_back(visit, step))
      .list("effects", preview.effects);
  return visit.show("step", preview.title, preview.more.list("shown", preview.shown, [](const auto& field) {
    return PageData().text("name", field.first).text("value", field.second);
  }));
}

HttpResponse take_step(Visit& visit) {
  const OverrideStep& step = step_of(visit);
  step.carry_out(visit);
  visit.tell_alerts_of(visit["shop"]);
  return redirect(link(way_back(visit, step), {{"did", std::string(step.name)}}));
}

}  // namespace pricefeed::web
