#include "cli/command.hpp"
#include "operate/review/audit.hpp"

namespace pricefeed::cli {

namespace {

/// An audit's row in shares, each of which is nothing where there is nothing to divide by.
struct AuditShares {
  AuditShares(const AuditRow& row, std::int64_t sample)
      : precision(ratio(row.right, row.right + row.wrong)),
        recall(ratio(row.right, sample)),
        wrong_if_missing(ratio(row.wrong_without_product, sample)),
        precision_if_fifth_missing(
            ratio(4 * row.right, 4 * (row.right + row.wrong) + row.wrong_without_product)) {}

  static std::optional<double> ratio(std::int64_t part, std::int64_t whole) {
    return whole > 0 ? std::optional(static_cast<double>(part) / static_cast<double>(whole)) : std::nullopt;
  }

  std::optional<double> precision;
  std::optional<double> recall;
  std::optional<double> wrong_if_missing;
  std::optional<double> precision_if_fifth_missing;
};

void print_audit_json(const Audit& audit) {
  const auto number = [](std::optional<double> share) {
    return share ? fmt::format("{:.4f}", *share) : "null";
  };
  for (const AuditRow& row : audit.rows) {
    const AuditShares shares(row, audit.sample);
    print_line(JsonObject()
                   .number("min_confidence_percent", row.percent)
                   .number("sample", audit.sample)
                   .number("right", row.right)
                   .number("wrong", row.wrong)
                   .raw("precision", number(shares.precision))
                   .raw("recall", number(shares.recall))
                   .raw("wrong_if_missing", number(shares.wrong_if_missing))
                   .raw("precision_if_fifth_missing", number(shares.precision_if_fifth_missing))
                   .str());
  }
}

void print_audit(const Audit& audit, std::int64_t in_force) {
  const auto percent = [](std::optional<double> share) {
    return share ? fmt::format("{:.1f}%", 100 * *share) : "-";
  };
  print_line("Matched {} of the {} that codes have matched, by their titles alone.\n", grouped(audit.sample),
             counted(audit.matched_by_code, "offer"));
  Table table(
      {">THRESHOLD", ">PRECISION", ">RECALL", ">WRONG IF MISSING", ">PRECISION IF A FIFTH IS MISSING", ""});
  for (const AuditRow& row : audit.rows) {
    const AuditShares shares(row, audit.sample);
    table.add({{std::to_string(row.percent)},
               {percent(shares.precision)},
               {percent(shares.recall)},
               {percent(shares.wrong_if_missing)},
               {percent(shares.precision_if_fifth_missing)},
               {row.percent == in_force ? "your setting" : "", Colour::faint}});
  }
  table.print();
  print_line();
  print_wrapped(
      "Precision is the share of the matches that are right, and recall the share of the offers that get "
      "their product. "
      "\"Wrong if missing\" is the share that get another product when their own is hidden. The threshold is "
      "min_confidence_percent under [match].",
      0);
  if (!audit.mistakes.empty()) {
    print_line("\nThe surest mistakes, unless the shop's code is wrong");
  }
  for (const auto& [shop, offer, found, right, confidence] : audit.mistakes) {
    print_line("  {:3.0f}%  {} {}  {}", 100 * confidence, shop, printable(offer.id), printable(offer.title));
    print_line("        by title: {}  {}", printable(found.id), printable(found.title));
    print_line("        by code:  {}  {}", printable(right.id), printable(right.title));
  }
}

}  // namespace

Exit match_audit_command(Invocation& invocation) {
  std::string shop;
  std::optional<std::int64_t> sample;
  invocation.parse({{"shop,--shop", &shop, "Only this shop's offers"},
                    {"--sample", &sample, "How many offers; 2,000 unless given"}},
                   "It changes nothing.");
  if (sample.value_or(1) < 1) {
    throw RequestError("--sample is 1 or more.");
  }
  auto [settings, store] = invocation.open_to_read(shop);
  const std::int64_t in_force =
      (settings.find(shop) ? *settings.find(shop) : settings.site.defaults).min_confidence_percent;
  const Audit audit = audit_titles(store, shop, static_cast<std::size_t>(sample.value_or(2000)),
                                   {50, 60, 70, 80, 90, 95, 99, in_force}, system_now());
  if (audit.sample == 0) {
    throw RequestError("No offer{} is matched by a code, so there is nothing to measure titles against.",
                       shop.empty() ? "" : " of " + shop);
  }
  invocation.json ? print_audit_json(audit) : print_audit(audit, in_force);
  return Exit::fine;
}

}  // namespace pricefeed::cli
