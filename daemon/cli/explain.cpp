#include "inspect/explain.hpp"

#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "json/json_writer.hpp"
#include "model/offer_columns.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

constexpr std::size_t overrides_shown = 10;

std::string json_of(const std::string& shop, const Explanation& explanation, const Invocation& invocation,
                    Time now) {
  JsonObject object;
  object.text("shop", shop)
      .text("id", explanation.id)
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

}  // namespace

Exit explain_command(Invocation& invocation) {
  std::string shop;
  std::string offer;
  invocation.parse({{"shop", &shop, "The shop", true}, {"offer", &offer, "The offer's id or GTIN", true}});

  const Settings settings = invocation.load();
  Store store(settings.site.state_dir, Store::Access::read);
  require_shop(store, settings, shop);
  const Time now = system_now();
  bool is_first = true;
  for (const Explanation& explanation : explain(store, settings, shop, offer, now)) {
    if (invocation.json) {
      print_line(json_of(shop, explanation, invocation, now));
    } else {
      print(std::exchange(is_first, false) ? "" : "\n");
      print_explanation(shop, explanation, invocation, settings.site.zone());
    }
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
