#include "base/text/wording.hpp"
#include "operate/inspect/explain.hpp"
#include "store/review/ignores.hpp"
#include "web/pages.hpp"
#include "web/parts.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t versions_shown = 30;
constexpr std::int64_t overrides_shown = 15;

/// Plots the offer's price in its newest currency, with the starts and ends of its sales.
std::optional<PageData> price_plot(const Visit& visit, const std::vector<Span>& seen,
                                   const std::string& currency) {
  std::vector<Step> steps;
  steps.reserve(seen.size());
  for (const Span& span : seen) {
    steps.push_back({span.since, span.price.e4 > 0 && span.currency.code() == currency
                                     ? std::optional(span.price.e4)
                                     : std::nullopt});
  }
  return plot_of(visit, "Price in " + currency, steps,
                 [&](std::int64_t e4) { return amount_text(Money{e4}, currency); });
}

/// A span says that an offer was offline, and what happened around that time says why.
std::string_view cause_of_gap(const Span& gap, const Span& next, const std::vector<PastVersion>& history,
                              const std::vector<Override>& overrides, const RunMarks& marks) {
  const auto version = std::ranges::upper_bound(history, gap.since, {},
                                                [](const PastVersion& past) { return past.commit.time; });
  const auto happened = [&](Action action, Time time) {
    return std::ranges::any_of(overrides, [&](const Override& entry) {
      return entry.action == action && std::chrono::abs(entry.time - time) <= Seconds(1);
    });
  };
  const Version* then = version != history.begin() ? &version[-1].version : nullptr;
  return marks.is_undone(gap.run)             ? "its price was rolled back"
         : happened(Action::block, gap.since) ? "it was blocked"
         : then != nullptr && then->deleted ? "the feed lacked it, or its record was skipped or filtered out"
         : gap.is_by_market || next.is_by_market || happened(Action::unblock, next.since) ||
                 (then != nullptr && any(then->hold.prices()))
             ? "its price was withheld"
             : "the shop had expired, or sent no readable price";
}

/// The latest times in which the offer was offline.
std::vector<std::string> gaps_of(const Visit& visit, const std::vector<Span>& seen,
                                 const std::vector<PastVersion>& history,
                                 const std::vector<Override>& overrides, const RunMarks& marks) {
  constexpr std::size_t most = 5;
  std::vector<std::string> gaps;
  for (std::size_t at = seen.size(); at-- > 0 && gaps.size() < most;) {
    const bool is_over = at + 1 < seen.size();
    if (!seen[at].is_online()) {
      gaps.push_back(
          fmt::format("Offline from {}{}: {}.", visit.when(seen[at].since),
                      is_over ? " until " + visit.when(seen[at + 1].since) : "",
                      cause_of_gap(seen[at], is_over ? seen[at + 1] : Span{}, history, overrides, marks)));
    }
  }
  return gaps;
}

PageList versions_of(const Visit& visit, const std::vector<PastVersion>& history, const RunMarks& marks,
                     const ListPage& page) {
  PageList rows;
  for (std::size_t at = history.size() - std::min(history.size(), static_cast<std::size_t>(page.offset()));
       at-- > 0 && std::ssize(rows) <= page.size();) {
    const PastVersion& past = history[at];
    rows.push_back(PageData()
                       .number("number", past.version.number)
                       .text("time", visit.when(past.commit.time))
                       .text("price", price_text(as_published(past.version.offer, past.commit.time)))
                       .text("change", what_changed(past, at > 0 ? &history[at - 1] : nullptr)));
    marks.add_to(rows.back(), past.commit.run);
  }
  return rows;
}

std::optional<PageData> record_of(const Visit& visit, const Explanation& explanation) {
  if (!explanation.record) {
    return std::nullopt;
  }
  const SourceRecord& source = *explanation.record;
  // A shop is shown the names in its own feed, and not the paths of a preset.
  const auto was_sent = [&](const std::string& name) {
    return std::ranges::any_of(source.record, [&](const auto& field) { return field.first == name; });
  };
  PageData record;
  record.text("place", source.place())
      .text("joint", source.part.empty() ? "of" : "in")
      .text("file", explanation.record_file);
  record.list("sent", source.record, [](const auto& field) {
    return PageData().text("name", printable(field.first, 80)).text("value", printable(field.second, 300));
  });
  return record.list("mapped", source.fields, [&](const FieldValues::Trace& trace) {
    return PageData()
        .text("field", trace.field)
        .text("value", printable(trace.value, 120))
        .text("from", visit.grant.is_staff() || was_sent(trace.source) ? trace.source : "")
        .text("rule", visit.grant.is_staff() ? trace.rule : "")
        .text("origin", visit.grant.is_staff() ? trace.origin : "");
  });
}

/// The overrides that make sense for the offer as it stands.
PageList steps_for(Visit& visit, const std::string& shop, const Explanation& explanation) {
  const auto has = [&](std::string_view code) {
    return std::ranges::count(explanation.findings, code, &Finding::code) > 0;
  };
  PageList steps;
  const auto offer = [&](bool makes_sense, std::string_view words, const std::string& address) {
    if (makes_sense && visit.grant.can_edit()) {
      steps.push_back(PageData().text("words", words).text("link", address));
    }
  };
  const std::string& id = explanation.id;
  offer(has("blocked") || has("withheld") || has("sale_withheld") || has("withheld_after_sale") ||
            has("suspect"),
        "Release…", step_link("release", shop, id));
  offer(!has("blocked") && !id.empty() && (explanation.stored || explanation.record), "Block…",
        step_link("block", shop, id));
  offer(explanation.head && !explanation.head->product.empty(), "Take off this product…",
        step_link("take-off", shop, id));
  offer(has("unmatched"), "Make a product…", step_link("create", shop, id));
  offer(has("unmatched") &&
            Ignores(visit.store())
                .covers(visit.store().feeds().state_of(shop).key, explanation.stored->version.offer),
        "Bring back into the review…", step_link("unignore", shop, id));
  offer(has("held"), "See the held import", link("/held", {{"shop", shop}}));
  offer(has("paused"), "Resume the shop…", step_link("resume", shop));
  return steps;
}

PageData offer_of(Visit& visit, const std::string& shop, const Explanation& explanation) {
  Store& store = visit.store();
  const FeedState feed = store.feeds().state_of(shop);
  const std::vector<PastVersion> history = history_of(store, feed.key, explanation.id);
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
            visit.grant.is_staff() && explanation.head ? product_link(explanation.head->product) : "");
  data.list("findings", explanation.findings,
            [](const Finding& finding) { return PageData().text("message", finding.message); });
  data.list("steps", steps_for(visit, shop, explanation));
  const std::vector<Span> seen = seen_prices(store, feed, explanation.id, visit.now);
  const RunMarks marks(store, feed.key);
  data.section("plot", price_plot(visit, seen, offer.currency))
      .list("gaps", gaps_of(visit, seen, history, explanation.overrides, marks));
  const ListPage version_page(visit, "versions", versions_shown);
  PageList versions = versions_of(visit, history, marks, version_page);
  data.section("version_pages", version_page.cut(versions)).list("versions", versions);
  PageList overrides = overrides_of(visit, explanation.overrides);
  data.section("log_pages", ListPage(visit, "log", overrides_shown).paginate(overrides))
      .list("overrides", overrides);
  return data.section("record", record_of(visit, explanation));
}

}  // namespace

HttpResponse show_offer(Visit& visit) {
  const std::string shop = visit.shop();
  if (shop == catalog_id || (visit["id"].empty() && visit["title"].empty())) {
    throw PageError(404, "There is no such offer.");
  }
  const std::string slow_part = visit.slow_part_link(shop);
  const Semaphore::Pass pass(slow_part.empty() ? &visit.backend.large_jobs : nullptr, visit.options().stop);
  const auto explanations = explain(visit.store(), visit.settings(),
                                    {shop, visit["id"], visit["title"],
                                     visit.grant.is_staff() ? Asker::site : Asker::shop, slow_part.empty()},
                                    visit.now);
  PageData page;
  page.text("slow_part", slow_part)
      .text("search_link", explanations.front().is_unknown() && slow_part.empty()
                               ? link("/search", {{"q", visit["id"]}})
                               : "");
  page.text("shop", shop)
      .text("shop_link", shop_link(shop))
      .list("offers", explanations, [&](const Explanation& one) { return offer_of(visit, shop, one); });
  return visit.show("offer", shop + " " + printable(visit["id"]), page);
}

}  // namespace pricefeed::web
