#include "inspect/explain.hpp"
#include "text/wording.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::size_t versions_shown = 30;

/// Plots the offer's price in its newest currency, with the starts and ends of its sales.
std::optional<PageData> price_plot(const Visit& visit, const std::vector<PriceSpan>& seen,
                                   const std::string& currency) {
  std::vector<Step> steps;
  steps.reserve(seen.size());
  for (const PriceSpan& span : seen) {
    steps.push_back({span.since, span.price.e4 > 0 && span.currency == currency ? std::optional(span.price.e4)
                                                                                : std::nullopt});
  }
  return plot_of(visit, "Price in " + currency, steps, [](std::int64_t e4) { return to_string(Money{e4}); });
}

PageList versions_of(const Visit& visit, const std::vector<PastVersion>& history) {
  PageList rows;
  for (std::size_t at = history.size(); at-- > 0 && rows.size() < versions_shown;) {
    const PastVersion& past = history[at];
    rows.push_back(PageData()
                       .number("number", past.version.number)
                       .text("time", visit.when(past.commit.time))
                       .text("price", price_text(as_published(past.version.offer, past.commit.time)))
                       .text("change", what_changed(past, at > 0 ? &history[at - 1] : nullptr)));
  }
  return rows;
}

std::optional<PageData> record_of(const Visit& visit, const Explanation& explanation) {
  if (!explanation.record) {
    return std::nullopt;
  }
  PageData record;
  record.text("place", explanation.record->place())
      .text("joint", explanation.record->part.empty() ? "of" : "in")
      .text("file", explanation.record_file);
  record.list("sent", explanation.record->record, [](const auto& field) {
    return PageData().text("name", printable(field.first, 80)).text("value", printable(field.second, 300));
  });
  return record.list("mapped", explanation.record->fields, [&](const FieldValues::Trace& trace) {
    return PageData()
        .text("field", trace.field)
        .text("value", printable(trace.value, 120))
        .text("from", trace.source)
        .text("rule", visit.grant.is_admin() ? trace.rule : "")
        .text("origin", visit.grant.is_admin() ? trace.origin : "");
  });
}

PageData offer_of(Visit& visit, const std::string& shop, const Explanation& explanation) {
  Store& store = visit.store();
  const std::vector<PastVersion> history =
      history_of(store, store.feeds().state_of(shop).key, explanation.id);
  const Offer offer = as_published(explanation.stored   ? explanation.stored->version.offer
                                   : explanation.record ? explanation.record->offer
                                                        : Offer{},
                                   visit.now);
  const bool says_match = std::ranges::count(explanation.findings, "unmatched", &Finding::code) > 0;
  PageData data;
  data.text("id", explanation.id)
      .text("title", printable(offer.title, 300))
      .flag("is_online", explanation.online)
      .text("url", web_link(offer.url));
  data.text("price", explanation.online ? price_text(offer) : "")
      .text("match", says_match ? "" : explanation.match);
  data.text("product_link",
            visit.grant.is_admin() && explanation.head ? product_link(explanation.head->product) : "");
  data.list("findings", explanation.findings, [](const Finding& finding) {
    return PageData().text("message", finding.message).text("command", finding.command);
  });
  data.section("plot",
               price_plot(visit, seen_prices(store, store.feeds().state_of(shop), explanation.id, visit.now),
                          offer.currency))
      .flag("has_versions", !history.empty())
      .list("versions", versions_of(visit, history));
  return data.section("record", record_of(visit, explanation))
      .list("overrides", overrides_of(visit, explanation.overrides));
}

}  // namespace

HttpResponse show_offer(Visit& visit) {
  const std::string shop = visit.shop();
  if (shop == catalog_id || visit["id"].empty()) {
    throw PageError(404, "There is no such offer.");
  }
  const Semaphore::Pass pass(&visit.backend.large_jobs, visit.options().stop);
  const auto explanations = explain(visit.store(), visit.settings(), shop, visit["id"], visit.now,
                                    visit.grant.is_admin() ? Asker::site : Asker::shop);
  PageData page;
  page.text("shop", shop)
      .text("shop_link", shop_link(shop))
      .list("offers", explanations, [&](const Explanation& one) { return offer_of(visit, shop, one); });
  return visit.show("offer", shop + " " + printable(visit["id"]), page);
}

}  // namespace pricefeed::web
