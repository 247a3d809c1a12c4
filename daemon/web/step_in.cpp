#include "web/pages.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

namespace {

/// The page that a step is taken from.
enum class StepPage : std::uint8_t { offer, shop, review, product };

struct OverrideStep {
  std::string_view name;
  PreviewStep* preview;
  CarryOutStep* carry_out;
  StepPage page;
};

constexpr auto override_steps = std::to_array<OverrideStep>({
    {"block", preview_block, block_offer, StepPage::offer},
    {"release", preview_release, release_offer, StepPage::offer},
    {"take-off", preview_take_off, take_off, StepPage::offer},
    {"create", preview_create, create_from_offer, StepPage::offer},
    {"ignore", preview_ignore, ignore_offers, StepPage::offer},
    {"unignore", preview_unignore, unignore_offers, StepPage::offer},
    {"pause", preview_pause, pause_shop, StepPage::shop},
    {"resume", preview_resume, resume_shop, StepPage::shop},
    {"snooze", preview_snooze, snooze_shop, StepPage::shop},
    {"waive", preview_waive, waive_guards, StepPage::shop},
    {"rollback", preview_rollback, roll_shop_back, StepPage::shop},
    {"revert", preview_revert, revert, StepPage::shop},
    {"accept", preview_accept, accept_all, StepPage::review},
    {"edit-product", preview_product_edit, carry_out_product_edit, StepPage::product},
    {"merge-product", preview_product_merge, carry_out_product_merge, StepPage::product},
});

const OverrideStep& step_of(const Visit& visit) {
  const auto* step = std::ranges::find(override_steps, visit["step"], &OverrideStep::name);
  return step != override_steps.end() ? *step : throw PageError(404, "There is no such action.");
}

/// A step that is taken from one of the queues leads back to its place there.
std::string way_back(const Visit& visit, const OverrideStep& step) {
  if (const std::string queue = visit["from"]; queue == "suspects" || queue == "review") {
    return link("/" + queue, {{"shop", visit["only_shop"]}, {"page", visit["page"]}, {"at", visit["at"]}});
  }
  if (step.page == StepPage::product) {
    return product_link(visit["into"].empty() ? visit["id"] : std::string(trim(visit["into"])));
  }
  const std::string shop = visit["shop"];
  return step.page == StepPage::offer  ? offer_link(shop, visit["id"])
         : step.page == StepPage::shop ? shop_link(shop)
                                       : link("/review", {{"shop", shop}});
}

}  // namespace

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
