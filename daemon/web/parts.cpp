#include "web/parts.hpp"

#include <fmt/core.h>

#include "json/json_writer.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed::web {
namespace {

PageData badge(std::string_view word, std::string_view tone) {
  return PageData().text("word", word).text("tone", tone);
}

}  // namespace

std::string amount_text(Money amount, std::string_view currency) {
  constexpr auto without_cents =
      std::to_array<std::string_view>({"BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF",
                                       "UGX", "VND", "VUV", "XAF", "XOF", "XPF"});
  return amount.e4 % Money::unit == 0 && std::ranges::count(without_cents, currency) > 0
             ? std::to_string(amount.e4 / Money::unit)
             : to_string(amount);
}

std::string price_text(const Offer& offer) {
  return offer.price.e4 == 0 ? "" : amount_text(offer.price, offer.currency) + " " + offer.currency;
}

std::string availability_text(const Offer& offer) {
  std::string words = offer.availability;
  std::ranges::replace(words, '_', ' ');
  return words;
}

std::string web_link(const std::string& address) {
  const std::string start = ascii_lower(address.substr(0, 8));
  return start.starts_with("http://") || start == "https://" ? address : "";
}

std::string percent_text(std::int64_t part, std::int64_t whole) {
  // Rounded towards the middle, so that 0% and 100% are exact.
  return whole == 0 ? "" : fmt::format("{}%", part == 0 ? 0 : std::max<std::int64_t>(1, part * 100 / whole));
}

PageData badge_of(Outcome outcome) {
  return badge(name_of(outcome), outcome == Outcome::published   ? "good"
                                 : outcome == Outcome::unchanged ? "calm"
                                 : outcome == Outcome::held      ? "wait"
                                                                 : "bad");
}

PageData badge_of(const ShopStatus& status) {
  switch (status.state) {
    case ShopStatus::State::invalid: return badge("wrong settings", "bad");
    case ShopStatus::State::paused: return badge("paused", "calm");
    case ShopStatus::State::no_file: return badge("no settings", "calm");
    default:
      return status.feed.offers > 0 && status.expires_at().value_or(never) <= system_now()
                 ? badge("expired", "bad")
             : status.last ? badge_of(status.last->outcome)
                           : badge("new", "calm");
  }
}

std::string button_value(const Remedy& remedy) {
  JsonObject object;
  for (const auto& [key, toml] : remedy.settings) {
    object.text(key, toml);
  }
  return object.str();
}

PageList reasons_of(const Visit& visit, const std::vector<Reason>& reasons, Remedies remedies) {
  return page_list(reasons, [&](const Reason& reason) {
    const bool has_remedies =
        remedies == Remedies::offered && visit.grant.can_edit() && !reason.remedies.empty();
    const Place& place = reason.place;
    return PageData()
        .text("code", name_of(reason.code))
        .text("tone", info_of(reason.code).outcome.value_or(Outcome::held) == Outcome::held ? "wait" : "bad")
        .text("message", has_remedies ? reason.what : told_to(visit.grant, reason))
        .flag("has_remedies", has_remedies)
        .list("remedies", reason.remedies,
              [](const Remedy& remedy) {
                return PageData().text("words", remedy.words).text("value", button_value(remedy));
              })
        .text("excerpt", place.excerpt)
        .number("line", place.line);
  });
}

PageList faults_of(const Visit& visit, std::vector<Warning> warnings, const std::string& shop) {
  // These are about the site's settings, and quote them.
  std::erase_if(warnings, [&](const Warning& warning) {
    return !visit.grant.is_staff() && info_of(warning.code).mender == Mender::site;
  });
  return page_list(warnings, [&](const Warning& warning) {
    const CodeInfo& info = info_of(warning.code);
    PageData fault;
    fault.text("code", info.name)
        .text("count", grouped(warning.count))
        .text("meaning", info.meaning)
        .text("fix", info.fix)
        .text("hint", visit.grant.is_staff() ? info.hint : "");
    return fault.list("examples", warning.examples, [&](const Example& example) {
      return PageData()
          .text("line", example.line > 0 ? grouped(example.line) : "")
          .text("part", example.part)
          .text("id", example.id)
          .text("link",
                shop.empty() || shop == catalog_id || example.id.empty() ? "" : offer_link(shop, example.id))
          .text("value", example.value);
    });
  });
}

PageList counts_of(const Report& report) {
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

std::optional<PageData> source_fields_of(const Check& check) {
  if (check.fields.empty()) {
    return std::nullopt;
  }
  PageData source;
  source.text("format", format_of(check))
      .text("preset", check.preset)
      .text("surveyed", counted(check.surveyed, "record"));
  return source.list("fields", check.fields, [&](const SourceField& field) {
    return PageData()
        .text("name", printable(field.name, 80))
        .text("filled", percent_text(field.filled, check.surveyed))
        .flag("is_empty", field.filled == 0)
        .text("mapped_to", listed(field.mapped_to))
        .text("sample", printable(field.sample, 90));
  });
}

PageList overrides_of(const Visit& visit, const std::vector<Override>& entries) {
  return page_list(visit.grant.is_staff() ? entries : std::vector<Override>(), [&](const Override& entry) {
    return PageData()
        .text("time", visit.when(entry.time))
        .text("action", name_of(entry.action))
        .text("offer", entry.offer)
        .text("detail",
              entry.until ? fmt::format("{} until {}", entry.detail, visit.when(*entry.until)) : entry.detail)
        .text("who", entry.by.who)
        .text("note", entry.by.note);
  });
}

std::string effect_of_losing_product(Visit& visit, const FeedState& feed, const StoredRecord& record) {
  StoredRecord alone = record;
  alone.head.offline =
      Offline::of({.absurd = record.head.offline.absurd()}, record.head.offline.is_blocked());
  return record.offline_reason(feed, visit.now) && !alone.offline_reason(feed, visit.now)
             ? fmt::format(
                   "Taken off its product, it is no longer withheld: it goes online at {}, on no product's "
                   "page.",
                   price_text(as_published(record.version.offer, visit.now)))
             : "";
}

PageData& add_stamp(PageData& form, const OfferStamp& stamp) {
  return form.text("shown_article", std::to_string(stamp.article))
      .text("shown_decisions", std::to_string(stamp.decisions));
}

OfferStamp shown_stamp(const Visit& visit) {
  return {visit.shown("shown_article"), visit.shown("shown_decisions")};
}

}  // namespace pricefeed::web
