#include "model/request_error.hpp"
#include "web/pages.hpp"
#include "web/steps.hpp"

namespace pricefeed::web {

namespace {

/// What a step is about. That is also the page that it leads back to.
enum class Topic : std::uint8_t { offer, offers_price, shop, shops_offers, product, none };

struct OverrideStep {
  std::string_view name;
  PreviewStep* preview;  ///< Null for one that is taken straight from its page.
  CarryOutStep* carry_out;
  Topic topic;
};

ActionNotice undo(Visit& visit) {
  const auto last = last_deed(visit);
  if (!last || !last->undo || std::to_string(last->form) != visit["deed"]) {
    throw RequestError("Only your last action can be undone, and only until the service restarts.");
  }
  last->undo(visit);
  return {.words = fmt::format("That is undone: {}.", offers_in_words(visit)),
          .keeps_place = true,
          .page = last->page,
          .place = last->place};
}

constexpr auto override_steps = std::to_array<OverrideStep>({
    {"block", preview_block, block_offer, Topic::offers_price},
    {"release", preview_release, release_offer, Topic::offers_price},
    {"take-off", preview_take_off, take_off, Topic::offers_price},
    {"pin", nullptr, pin_offers, Topic::offer},
    {"forbid", nullptr, forbid_offers, Topic::offer},
    {"create", preview_create, create_from_offer, Topic::offer},
    {"ignore", preview_ignore, ignore_offers, Topic::offer},
    {"unignore", preview_unignore, unignore_offers, Topic::offer},
    {"pause", preview_pause, pause_shop, Topic::shop},
    {"resume", preview_resume, resume_shop, Topic::shop},
    {"snooze", preview_snooze, snooze_shop, Topic::shop},
    {"waive", preview_waive, waive_guards, Topic::shop},
    {"revert", preview_revert, revert, Topic::shop},
    {"rollback", preview_rollback, roll_shop_back, Topic::shops_offers},
    {"edit-product", preview_product_edit, carry_out_product_edit, Topic::product},
    {"merge-product", preview_product_merge, carry_out_product_merge, Topic::product},
    {"accept", preview_accept, accept_all, Topic::none},
    {"undo", nullptr, undo, Topic::none},
});

const OverrideStep& step_of(const Visit& visit) {
  const auto* step = std::ranges::find(override_steps, visit["step"], &OverrideStep::name);
  return step != override_steps.end() ? *step : throw PageError(404, "There is no such action.");
}

std::optional<Subject> subject_of(Visit& visit, const OverrideStep& step) {
  switch (step.topic) {
    case Topic::offer:
    case Topic::offers_price: return Subject{visit.shop(), visit["id"], step.topic == Topic::offers_price};
    case Topic::shop:
    case Topic::shops_offers: return Subject{visit.shop(), "", step.topic == Topic::shops_offers};
    case Topic::product: return Subject{std::string(catalog_id), visit["id"], true};
    case Topic::none: break;
  }
  return std::nullopt;
}

/// A step that is taken from a list leads back to its place there.
std::string way_back(Visit& visit, const OverrideStep& step) {
  if (const std::string list = visit["from"]; list == "suspects" || list == "review" || list == "set-aside") {
    return link("/" + list, {{"shop", visit["only_shop"]}, {"page", visit["page"]}, {"at", visit["at"]}});
  }
  const auto subject = subject_of(visit, step);
  return !subject                       ? link("/review", {{"shop", visit["shop"]}})
         : step.topic == Topic::product ? product_link(subject->id)
         : subject->id.empty()          ? shop_link(subject->shop)
                                        : offer_link(subject->shop, subject->id);
}

HttpResponse refused_step(Visit& visit, const OverrideStep& step, const std::string& why) {
  return visit["from"] == "review" ? review_page(visit, visit["only_shop"], why)
         : visit["from"] == "suspects"
             ? suspects_page(visit, visit["only_shop"], why)
             : visit.show("error", "That did not work",
                          PageData().text("message", why).text("back", way_back(visit, step)), 409);
}

/// Checks the stamps at once, for the best message, and again within the step's own transaction.
class FreshnessCheck {
 public:
  explicit FreshnessCheck(Visit& visit) : store_(visit.store()) {
    refuse_if_stale(visit);
    store_.check_in_next_write([&visit] { refuse_if_stale(visit); });
  }
  FreshnessCheck(const FreshnessCheck&) = delete;
  FreshnessCheck& operator=(const FreshnessCheck&) = delete;
  ~FreshnessCheck() { store_.check_in_next_write(nullptr); }

 private:
  Store& store_;
};

ActionNotice carry_out(Visit& visit, const OverrideStep& step) {
  const std::vector<Subject> shown = subjects_in(visit);
  if (const auto subject = subject_of(visit, step); subject && (shown.empty() || shown.front() != *subject)) {
    throw PageError(400, "The form does not say what its page showed. Load the page again.");
  }
  const FreshnessCheck check(visit);
  ActionNotice deed = step.carry_out(visit);
  deed.form = visit.digest();
  deed.offers = offers_in(visit);
  std::ranges::transform(deed.offers, std::back_inserter(deed.stamps), Stamper(visit));
  if (deed.page.empty()) {
    deed.page = way_back(visit, step);
    deed.place = static_cast<std::size_t>(std::max<std::int64_t>(0, parse_integer(visit["at"]).value_or(0)));
  }
  for (const Subject& subject : shown) {
    visit.tell_alerts_of(subject.shop);
  }
  return deed;
}

}  // namespace

// A link in a queue brings the stamps of its page, since the visitor has decided by that.
HttpResponse preview_step(Visit& visit) {
  const OverrideStep& step = step_of(visit);
  if (step.preview == nullptr) {
    throw PageError(404, "That action has no page of its own.");
  }
  std::vector<std::string> stamps = stamps_in(visit);
  if (const auto subject = subject_of(visit, step); subject && stamps.empty()) {
    stamps.push_back(Stamper(visit)(*subject));
  }
  Preview preview;
  try {
    refuse_if_stale(visit);
    preview = step.preview(visit);
  } catch (const RequestError& error) {
    return refused_step(visit, step, error.what());
  }
  for (const char* name : {"step", "shop", "id", "from", "only_shop", "page", "at"}) {
    preview.hidden.emplace_back(name, visit[name]);
  }
  preview.more.text("button", preview.button)
      .text("back", way_back(visit, step))
      .list("effects", preview.effects)
      .list("stamps", stamps);
  return visit.show("step", preview.title, preview.more.list("hidden", preview.hidden, [](const auto& field) {
    return PageData().text("name", field.first).text("value", field.second);
  }));
}

HttpResponse take_step(Visit& visit) {
  const OverrideStep& step = step_of(visit);
  if (const auto last = last_deed(visit); last && last->form == visit.digest()) {  // As after a double click.
    return tell(visit, *last);
  }
  try {
    return tell(visit, carry_out(visit, step));
  } catch (const RequestError& error) {
    return refused_step(visit, step, error.what());
  }
}

}  // namespace pricefeed::web
