#include "operate/inspect/explain.hpp"

#include "base/os/log.hpp"
#include "cli/report_text.hpp"
#include "model/gtin.hpp"
#include "model/offer_columns.hpp"
#include "operate/search/search.hpp"

namespace pricefeed::cli {
namespace {

constexpr std::size_t overrides_shown = 10;
constexpr std::size_t offers_shown = 10;

/// An explanation, and how its offer was found.
struct Answer {
  std::string shop;
  std::string_view by;  ///< As in Probe.
  Explanation explanation;
};

std::string json_of(const Answer& answer, const Invocation& invocation, Time now) {
  const Explanation& explanation = answer.explanation;
  JsonObject object;
  object.text("shop", answer.shop)
      .text("id", explanation.id)
      .text("found_by", answer.by)
      .flag("online", explanation.online)
      .text("state", explanation.findings.front().code);
  object.list("findings", explanation.findings, [&](const Finding& finding) {
    return JsonObject()
        .text("code", finding.code)
        .text("message", finding.message)
        .text("command", finding.command.empty() ? "" : invocation.command(finding.command))
        .str();
  });
  const auto& stored = explanation.stored;
  object.raw("offer", stored ? to_json(cells_of(as_published(stored->version.offer, now))) : "null");
  object.number("run", stored ? std::optional(stored->commit.run) : std::nullopt);
  object.time("published_at", stored ? std::optional(stored->commit.time) : std::nullopt);
  object.text("product_id", explanation.head ? explanation.head->product : "")
      .text("match", explanation.match);
  if (const auto& record = explanation.record) {
    object.text("file", explanation.record_file).number("line", record->line).text("part", record->part);
    object.list("record", record->record, [](const auto& field) {
      return JsonObject().text("name", field.first).text("value", field.second).str();
    });
    object.list("fields", record->fields, [](const FieldValues::Trace& trace) {
      return JsonObject()
          .text("field", trace.field)
          .text("source", trace.source)
          .text("rule", trace.rule)
          .text("origin", trace.origin)
          .text("value", trace.value)
          .str();
    });
  }
  return object.list("overrides", explanation.overrides, override_json).str();
}

void print_record(const SourceRecord& source_record, const std::string& file) {
  print_line("\nAs the shop sent it, at {} {} the {} feed", source_record.place(),
             source_record.part.empty() ? "of" : "in", file == "accepted" ? "last accepted" : file);
  Table sent({"    SOURCE", "VALUE"});
  for (const auto& [name, value] : source_record.record) {
    sent.add({{"    " + printable(name, 50)}, {printable(value, 80)}});
  }
  sent.print();

  print_line("\nAs it is mapped");
  Table mapped({"    FIELD", "VALUE", "FROM", "RULE"});
  for (const FieldValues::Trace& trace : source_record.fields) {
    mapped.add({{"    " + trace.field},
                {printable(trace.value, 36)},
                {printable(trace.source, 36)},
                {printable(trace.rule.empty() ? trace.origin : trace.origin + " " + trace.rule, 160),
                 Colour::faint}});
  }
  mapped.print();
  for (const auto& [code, value] : source_record.faults) {
    print_wrapped(fmt::format("{}, \"{}\": {}", name_of(code), printable(value), info_of(code).meaning), 4);
  }
}

void print_explanation(const std::string& shop, Explanation explanation, const Invocation& invocation,
                       const cctz::time_zone& zone) {
  print_line("{} {}",
             paint(fmt::format("{} {}", shop, explanation.id.empty() ? "(no id)" : printable(explanation.id)),
                   Colour::bold),
             explanation.online ? paint("is online", Colour::green) : paint("is not online", Colour::red));
  for (const Finding& finding : explanation.findings) {
    print_wrapped(printable(finding.message, 2000), 4);
    if (!finding.command.empty()) {
      print_line("      " + invocation.command(finding.command));
    }
  }
  if (!explanation.match.empty() &&
      std::ranges::count(explanation.findings, "unmatched", &Finding::code) == 0) {
    print_wrapped(explanation.match, 4);
  }
  if (explanation.record) {
    print_record(*explanation.record, explanation.record_file);
  }
  explanation.overrides.resize(std::min(explanation.overrides.size(), overrides_shown));
  print_overrides("Overrides", explanation.overrides, zone);
}

struct Answers {
  std::vector<Answer> all;
  bool has_more = false;
};

/// An id or a GTIN is explained if the shop has it. Anything else is searched, and the best kind of hit
/// counts.
Answers answers_to(Store& store, const Settings& settings, const std::string& shop, const std::string& text,
                   Time now) {
  Answers answers;
  const auto ask = [&](const Question& question, std::string_view by) {
    for (Explanation& explanation : explain(store, settings, question, now)) {
      const std::string_view how = !by.empty()                                   ? by
                                   : explanation.id != text && Gtin::parse(text) ? "gtin"
                                                                                 : "id";
      answers.all.push_back({question.shop, how, std::move(explanation)});
    }
  };
  if (!shop.empty()) {
    ask({shop, text}, "");
    if (!answers.all.front().explanation.is_unknown()) {
      return answers;
    }
  }
  const SearchResult found =
      search(store, settings, {.text = text, .shop = shop, .limit = offers_shown, .fit = WordFit::whole});
  if (!found.hits.empty()) {
    answers = {.all = {}, .has_more = found.has_more && found.hits.back().by == found.hits.front().by};
  }
  for (const Hit& hit : found.hits) {
    if (hit.by == found.hits.front().by) {
      ask({hit.shop, hit.id, hit.title}, hit.by);
    }
  }
  return answers;
}

}  // namespace

Exit explain_command(Invocation& invocation) {
  std::string shop;
  std::string text;
  invocation.parse(
      {{"shop", &shop, "The shop. Without an offer, this is what to look for in all shops.", true},
       {"offer", &text, "The offer's id, GTIN or link, or words of its title"}});

  auto [settings, store] = invocation.open_to_read();
  if (text.empty() && is_known(store, settings, shop)) {
    return show_status(invocation, settings, shop);
  }
  text.empty() ? text.swap(shop) : require_shop(store, settings, shop);
  const Time now = system_now();
  const auto [answers, has_more] = answers_to(store, settings, shop, text, now);
  if (answers.empty()) {
    throw RequestError(R"(No shop has the id "{}", and no offer has it as its id, GTIN, link or title.)",
                       printable(text));
  }
  if (!invocation.json && answers.front().by == "title") {
    print_line("No offer has that id. These have the words{}:\n", has_more ? ", as do others" : "");
  }
  for (const Answer& answer : answers) {
    if (invocation.json) {
      print_line(json_of(answer, invocation, now));
    } else {
      print(&answer == &answers.front() ? "" : "\n");
      print_explanation(answer.shop, answer.explanation, invocation, settings.site.zone());
    }
  }
  if (has_more) {
    log::info("", fmt::format("more than {} offers fit: name the shop, or add words", offers_shown));
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
