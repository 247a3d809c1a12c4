#include "web/parts.hpp"

#include <fmt/core.h>

#include "base/json/json_writer.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "web/form_words.hpp"

namespace pricefeed::web {

static PageData badge(std::string_view word, std::string_view tone) {
  return PageData().text("word", word).text("tone", tone);
}

std::string advice(const Visit& visit, std::string_view text) {
  return visit.request.path == "/mapping" || visit["step"] == "revert" ? in_form_words(std::string(text))
                                                                       : std::string(text);
}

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

std::string_view offline_word(std::optional<OfflineReason> reason) {
  return !reason ? "" : *reason == OfflineReason::price_unreadable ? "no price" : name_of(*reason);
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
    case ShopStatus::State::paused:
      return status.rollback ? badge("rolled back", "wait") : badge("paused", "calm");
    case ShopStatus::State::no_file: return badge("no settings", "calm");
    default:
      return status.feed.offers > 0 && status.expires_at().value_or(never) <= system_now()
                 ? badge("expired", "bad")
             : status.last ? badge_of(status.last->outcome)
                           : badge(status.outcome_name(), "calm");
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
    return PageData()
        .text("code", name_of(reason.code))
        .text("tone", info_of(reason.code).outcome.value_or(Outcome::held) == Outcome::held ? "wait" : "bad")
        .text("message", advice(visit, has_remedies ? reason.what : told_to(visit.grant, reason)))
        .list("remedies", has_remedies ? reason.remedies : std::vector<Remedy>(),
              [](const Remedy& remedy) {
                return PageData().text("words", remedy.words).text("value", button_value(remedy));
              })
        .text("excerpt", reason.place.excerpt)
        .number("line", reason.place.line);
  });
}

PageList faults_of(const Visit& visit, std::vector<Warning> warnings, const std::string& shop) {
  // These are about the site's settings, and quote them.
  std::erase_if(warnings, [&](const Warning& warning) {
    return !visit.grant.is_staff() && info_of(warning.code).mender == WhoMends::site;
  });
  return page_list(warnings, [&](const Warning& warning) {
    const CodeInfo& info = info_of(warning.code);
    PageData fault;
    fault.text("code", info.name)
        .text("count", grouped(warning.count))
        .text("meaning", info.meaning)
        .text("fix", advice(visit, info.fix))
        .text("hint", visit.grant.is_staff() ? advice(visit, info.hint) : "");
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

std::optional<PageData> plot_of(const Visit& visit, std::string_view name, const std::vector<Step>& steps,
                                const std::function<std::string(std::int64_t)>& label) {
  // The box in plot.mustache is 1000 by 100.
  constexpr double width = 1000;
  constexpr double top = 10;
  constexpr double bottom = 90;
  std::int64_t lowest = INT64_MAX;
  std::int64_t highest = INT64_MIN;
  for (const auto& [time, value] : steps) {
    lowest = std::min(lowest, value.value_or(lowest));
    highest = std::max(highest, value.value_or(highest));
  }
  if (lowest > highest) {
    return std::nullopt;
  }
  const Time start = steps.front().time;
  const Time end = std::max(visit.now, steps.back().time);
  // The last step keeps some width, however new it is.
  const auto x = [&](Time time) {
    return 0.98 * width * static_cast<double>((time - start).count()) /
           static_cast<double>(std::max(end - start, Seconds(1)).count());
  };
  const auto y = [&](std::int64_t value) {
    return lowest == highest ? (top + bottom) / 2
                             : bottom - (bottom - top) * static_cast<double>(value - lowest) /
                                            static_cast<double>(highest - lowest);
  };
  std::string path;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (const auto& [time, value] = steps[at]; value) {
      path += at > 0 && steps[at - 1].value ? fmt::format("V{:.1f}", y(*value))
                                            : fmt::format("M{:.1f} {:.1f}", x(time), y(*value));
      path += fmt::format("H{:.1f}", at + 1 < steps.size() ? x(steps[at + 1].time) : width);
    }
  }
  PageData plot;
  plot.text("name", name)
      .text("path", path)
      .text("highest", label(highest))
      .text("lowest", lowest == highest ? "" : label(lowest));
  return plot.text("latest", steps.back().value ? label(*steps.back().value) : "")
      .text("start", visit.when(start));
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

RunMarks::RunMarks(Store& store, FeedKey feed) : rollbacks_(store, feed) {
  for (const Override& entry : store.overrides().after(0, feed, "")) {
    if (entry.action == Action::rollback && entry.run) {
      targets_[*entry.run] = entry.detail;
    }
  }
}

PageData& RunMarks::add_to(PageData& row, RunId run) const {
  return row.text("rollback", targets_.contains(run) ? targets_.at(run) : "")
      .flag("is_undone", is_undone(run));
}

}  // namespace pricefeed::web
