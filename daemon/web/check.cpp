#include "base/os/log.hpp"
#include "base/text/wording.hpp"
#include "model/offer_columns.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t largest_unpacked = std::int64_t{2} << 30;

PageData form_of(Visit& visit, const std::string& shop) {
  const std::set<std::string> shops =
      visit.grant.is_staff() ? visit.settings().ids() : std::set<std::string>();
  return PageData().text("shop", shop).list("shops", shops, [&](const std::string& id) {
    return PageData().text("id", id).flag("is_chosen", id == shop);
  });
}

}  // namespace

PageData check_result_of(const Visit& visit, const Check& check, bool as_shop, Remedies remedies) {
  const Report& report = check.report;
  const std::vector<Offer> offers =
      report.outcome == Outcome::rejected ? std::vector<Offer>() : check.first_offers;
  PageData result;
  result.text("file", printable(visit["feed"])).text("verdict", verdict_of(report, as_shop));
  result.text("tone", is_accepted(report.outcome)       ? (report.warnings.empty() ? "good" : "wait")
                      : report.outcome == Outcome::held ? "wait"
                                                        : "bad");
  std::vector<Reason> reasons = report.reasons;
  reasons.insert(reasons.end(), report.doubts.begin(), report.doubts.end());
  std::string proposed;
  for (const FieldProposal& proposal : check.proposals) {
    proposed += "\n" + proposal.setting();
  }
  std::vector<std::string> notes = report.notes;
  std::ranges::transform(notes, notes.begin(), std::bind_front(advice, std::cref(visit)));
  result.text("proposed", visit.grant.is_staff() ? proposed : "").list("notes", notes);
  result.list("reasons", reasons_of(visit, reasons, remedies))
      .list("faults", faults_of(visit, report.warnings))
      .section("source", source_fields_of(check));
  result.text("id_candidates", listed(check.id_candidates, 4));
  result.flag("shows_faults", !offers.empty() || !report.warnings.empty());
  return result.list("offers", offers, [&](const Offer& stored) {
    const auto earlier = std::ranges::find(check.earlier_offers, stored.id, &Offer::id);
    const Offer offer = as_published(stored, visit.now);
    const std::vector<Cell> cells = stored_cells_of(stored);
    const std::vector<Cell> before =
        earlier != check.earlier_offers.end() ? stored_cells_of(*earlier) : cells;
    PageList values;
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (!cells[at].value.empty() || !before[at].value.empty()) {
        values.push_back(PageData()
                             .text("field", cells[at].column)
                             .text("value", printable(cells[at].value, 200))
                             .flag("is_changed", cells[at].value != before[at].value)
                             .text("before", printable(before[at].value, 200)));
      }
    }
    return PageData()
        .text("id", printable(offer.id, 60))
        .text("title", printable(offer.title))
        .text("price", price_text(offer))
        .list("values", values);
  });
}

HttpResponse show_check_form(Visit& visit) {
  return visit.show("check", "Check a feed", form_of(visit, visit.shop_or_all()));
}

HttpResponse check_upload(Visit& visit) {
  const std::string id = visit.shop_or_all();
  visit.require_own_shop();
  ShopSettings shop = settings_to_check_with(visit.settings(), id);
  shop.fetch.max_size = std::min(shop.fetch.max_size, largest_unpacked);
  std::optional<Store> blank;
  const ImportOptions options = visit.options();
  const Semaphore::Pass pass(&visit.backend.large_jobs, options.stop);
  const Check check = check_feed(id.empty() ? blank.emplace("", Store::Access::read) : visit.store(), shop,
                                 options, std::move(visit.body->file));
  log::info(id, options.by.who + " has checked a feed of " + byte_size(visit.body->size));
  return visit.show("check", "Check a feed",
                    form_of(visit, id)
                        .flag("is_paused", !id.empty() && visit.store().feeds().state_of(id).paused)
                        .section("result", check_result_of(visit, check, !id.empty())));
}

}  // namespace pricefeed::web
