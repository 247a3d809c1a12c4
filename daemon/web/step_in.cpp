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

HttpResponse preview_step(Visit& visit) {
  const OverrideStep& step = step_of(visit);
  Preview preview = step.preview(visit);
  for (const char* name : {"step", "shop", "id"}) {
    preview.shown.emplace_back(name, visit[name]);
  }
  preview.more.text("button", preview.button).text("back", step.page(visit)).list("effects", preview.effects);
  return visit.show("step", preview.title, preview.more.list("shown", preview.shown, [](const auto& field) {
    return PageData().text("name", field.first).text("value", field.second);
  }));
}

HttpResponse take_step(Visit& visit) {
  const OverrideStep& step = step_of(visit);
  step.carry_out(visit);
  visit.tell_alerts_of(visit["shop"]);
  const std::string page =
      visit["from"] == "suspects"
          ? link("/suspects", {{"shop", visit["only_shop"]}, {"page", visit["page"]}, {"at", visit["at"]}})
          : step.page(visit);
  return redirect(
      fmt::format("{}{}did={}", page, page.find('?') == std::string::npos ? '?' : '&', step.name));
}

}  // namespace pricefeed::web
