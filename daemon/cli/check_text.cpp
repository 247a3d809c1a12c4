#include "cli/report_text.hpp"
#include "model/offer_columns.hpp"
#include "model/report_json.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

/// Rounded towards the middle, so that 0% and 100% are exact.
std::int64_t fill_percent(const SourceField& field, const Check& check) {
  return field.filled == 0 ? 0 : std::max<std::int64_t>(1, field.filled * 100 / check.surveyed);
}

void print_fields(const Check& check) {
  Table table({"SOURCE FIELD", ">FILLED", "MAPPED TO", "SAMPLE"});
  for (const SourceField& field : check.fields) {
    table.add({{printable(field.name, 60)},
               {fmt::format("{}%", fill_percent(field, check))},
               {listed(field.mapped_to), Colour::green},
               {printable(field.sample, 48)}});
  }
  table.print();
  if (const Counts& counts = check.report.counts;
      check.surveyed < counts.offers + counts.skipped + counts.filtered) {
    print_line(paint(fmt::format("Of the first {}.", counted(check.surveyed, "record")), Colour::faint));
  }
}

void print_offers(const Check& check) {
  Table table({"ID", ">PRICE", "", ">SHIPPING", "AVAILABILITY", "GTIN", "TITLE"});
  for (const Offer& stored : check.first_offers) {
    const Offer offer = as_published(stored, check.report.time);
    table.add({{printable(offer.id, 30)},
               {offer.price.e4 > 0 ? to_string(offer.price) : ""},
               {offer.currency + (offer.regular_price ? ", was " + to_string(*offer.regular_price) : "")},
               {offer.shipping ? to_string(*offer.shipping) : ""},
               {offer.availability},
               {offer.gtin},
               {printable(offer.title, 44)}});
  }
  table.print();
}

}  // namespace

void print_check(const Check& check, bool as_shop) {
  if (check.layout) {
    print_line("Format  {}\nPreset  {}\n", format_of(check), printable(check.preset));
  }
  if (!check.fields.empty()) {
    print_fields(check);
    print_line();
  }
  if (!check.first_offers.empty() && check.report.outcome != Outcome::rejected) {
    print_offers(check);
    print_line();
  }
  if (!check.report.warnings.empty()) {
    print_line("Faults");
    print_warnings(check.report.warnings);
    print_line();
  }
  print_line(paint(verdict_of(check.report, as_shop), colour_of(check.report.outcome)));
  print_reasons(check.report.reasons);
  print_reasons(check.report.doubts);
  print_field_changes(check.report);
  print_notes(check.report);
  if (check.id_candidates.size() > 1) {
    print_wrapped(fmt::format("These are filled and differ in every record, and could serve as the id: {}.",
                              listed(check.id_candidates, 4)),
                  4);
  }
  if (!check.proposals.empty()) {
    print_wrapped(
        "By their values, these could fill what is missing. Add the lines that are right to the shop's file:",
        4);
    print_line("      [fields]");
  }
  for (const FieldProposal& proposal : check.proposals) {
    print_line("      " + proposal.setting());
  }
}

JsonObject check_json(const Check& check) {
  JsonObject object;
  add_report(object, check.report);
  if (const auto& layout = check.layout) {
    object.text("format", layout->is_sheet ? "workbook" : ascii_lower(name_of(layout->format)))
        .list("parts", check.parts, json_string)
        .text("encoding", check.encoding)
        .text("preset", check.preset);
    object
        .text("delimiter",
              layout->format == Format::csv && !layout->is_sheet ? std::string(1, layout->delimiter) : "")
        .text("record", record_of(*layout));
  }
  object.number("surveyed", check.surveyed).list("fields", check.fields, [&](const SourceField& field) {
    return JsonObject()
        .text("name", field.name)
        .number("filled", field.filled)
        .number("fill_percent", fill_percent(field, check))
        .text("sample", field.sample)
        .list("mapped_to", field.mapped_to, json_string)
        .str();
  });
  object.list("first_offers", check.first_offers,
              [&](const Offer& offer) { return to_json(cells_of(as_published(offer, check.report.time))); });
  object.list("proposals", check.proposals, [](const FieldProposal& proposal) {
    return JsonObject()
        .text("field", name_of(proposal.field))
        .text("source", proposal.source)
        .text("remark", proposal.remark)
        .str();
  });
  return object.list("id_candidates", check.id_candidates, json_string);
}

}  // namespace pricefeed::cli
