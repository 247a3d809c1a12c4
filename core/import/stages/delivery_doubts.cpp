#include "import/stages/delivery_doubts.hpp"

#include <algorithm>

namespace pricefeed {
namespace {

ReadFeed part_of(const ReadFeed& whole, const Layout& layout, const Survey& survey,
                 const Envelope& envelope) {
  return {whole.options, whole.read,         layout,       whole.plan, survey,
          envelope,      whole.known_fields, whole.judged, whole.now,  whole.is_paged};
}

/// One plan reads all parts, so they must be priced alike. `terms` has what the earlier parts have stated.
void check_same_terms(const ReadFeed& whole, const ReadFeed& part, PriceTerms& terms) {
  const PriceTerms own = terms_stated_by(part);
  const bool has_own_currencies = !part.source_of(Field::currency).empty();
  if (part.layout.currency != whole.layout.currency ||
      (!own.currency.empty() && own.currency != terms.currency && !has_own_currencies)) {
    const std::string& stated = own.currency.empty() ? part.layout.currency : own.currency;
    throw Refusal::with_fix(Code::parts_differ, "It states {}, and the parts before it are in {}.",
                            stated.empty() ? "no currency" : "the currency " + printable(stated, 20),
                            terms.currency);
  }
  if (own.include_vat && terms.include_vat && own.include_vat != terms.include_vat) {
    throw Refusal::with_fix(Code::parts_differ, "Its prices are {} VAT, unlike those of the parts before it.",
                            *own.include_vat ? "with" : "without");
  }
  terms.include_vat = own.include_vat ? own.include_vat : terms.include_vat;
}

/// The usual remedies would change how the other parts are read too.
Doubt confined_to(const std::string& part, Doubt doubt) {
  Reason& reason = doubt.reason;
  reason.what = fmt::format("In {}: {}", part, reason.what);
  reason.place.part = part;
  doubt.advice = "If that is so, have the shop write all parts of its feed alike.";
  reason.hint = doubt.advice + " Or approve the import, to publish the feed as it is read now.";
  std::erase_if(reason.remedies,
                [](const Remedy& remedy) { return !remedy.settings.contains("feed.ignore"); });
  return doubt;
}

}  // namespace

ReadFeed whole_of(const OpenedFeed& feed, const FeedPass& pass, const FeedHistory& history, Time now) {
  static const Envelope nothing;
  return {feed.shop().mapping,
          feed.shop().read,
          feed.layout(),
          feed.plan(),
          pass.survey,
          pass.endings.empty() ? nothing : pass.endings.front().envelope,
          history.fields,
          history.judged,
          now,
          feed.content().is_paged()};
}

std::vector<Doubt> doubts_about_delivery(const OpenedFeed& feed, const FeedPass& pass,
                                         const FeedHistory& history, Time now) {
  const ReadFeed whole = whole_of(feed, pass, history, now);
  std::vector<Doubt> doubts = doubts_about(whole);
  const std::string stated_first = pass.part_surveys.empty() ? "" : currency_stated_by(whole);
  PriceTerms terms{stated_first.empty() ? feed.plan().currency : stated_first};
  for (std::size_t at = 0; at < pass.part_surveys.size(); ++at) {
    const auto& [name, text, layout] = feed.content().sections()[at];
    const ReadFeed part = part_of(whole, *layout, pass.part_surveys[at], pass.endings[at].envelope);
    if (layout->fields.empty()) {
      continue;
    }
    try {
      check_same_terms(whole, part, terms);
    } catch (const Refusal& refusal) {
      throw refusal.in_part(name);
    }
    // A file for each product is no fair sample of a shop's prices.
    const bool is_fair_sample = part.survey.offers >= 3;
    for (Doubt& doubt : doubts_about(part)) {
      const auto is_it = [&](const Doubt& known) { return known.reason.topic == doubt.reason.topic; };
      if ((is_fair_sample || !doubt.is_statistical) && std::ranges::none_of(doubts, is_it)) {
        doubts.push_back(confined_to(name, std::move(doubt)));
      }
    }
  }
  return doubts;
}

}  // namespace pricefeed
