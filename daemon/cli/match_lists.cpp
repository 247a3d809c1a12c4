#include "base/os/log.hpp"
#include "cli/command.hpp"
#include "operate/actions/decision_lists.hpp"

namespace pricefeed::cli {

namespace {

void list_suggestions(const std::vector<SureSuggestion>& all, bool json) {
  constexpr std::size_t most_shown = 20;
  Table table({">SURE", "OFFER", "TITLE", "PRODUCT", "TITLE"});
  for (std::size_t at = 0; at < all.size(); ++at) {
    const SureSuggestion& one = all[at];
    if (json) {
      print_line(JsonObject()
                     .text("shop", one.shop)
                     .text("id", one.offer)
                     .text("title", one.title)
                     .text("product_id", one.product)
                     .text("product_title", one.product_title)
                     .raw("confidence", fmt::format("{:.3f}", one.confidence))
                     .str());
    } else if (at + most_shown >= all.size()) {
      table.add({{fmt::format("{:.0f}%", 100 * one.confidence)},
                 {one.shop + " " + printable(one.offer, 30)},
                 {printable(one.title, 50)},
                 {printable(one.product, 30)},
                 {printable(one.product_title, 50)}});
    }
  }
  if (!json && !all.empty()) {
    table.print();
  }
  if (!json) {
    print_line("{} to accept.{}", counted(std::ssize(all), "suggestion"),
               all.size() > most_shown ? " These are the least sure; --json lists all." : "");
  }
}

Exit report_on(const LoadResult& loaded, std::string_view verb, std::string_view noun,
               std::string_view left_out, const Invocation& invocation) {
  for (const std::string& refusal : loaded.refused) {
    log::warn("", refusal);
  }
  const std::string rest =
      loaded.refused.empty() ? "" : ", and left out " + counted(std::ssize(loaded.refused), left_out);
  invocation.print_result(
      JsonObject().number(ascii_lower(verb), loaded.decisions).list("refused", loaded.refused, json_string),
      fmt::format("{} {}{}.", verb, counted(loaded.decisions, noun), rest));
  return fine_if(loaded.refused.empty());
}

}  // namespace

Exit match_accept_command(Invocation& invocation) {
  std::string shop;
  std::string above;
  bool dry_run = false;
  invocation.parse({{"shop,--shop", &shop, "Only this shop's"},
                    {"--above", &above, "The least confidence, in percent", true},
                    {"--dry-run", &dry_run, "Only list what would be accepted"},
                    invocation.yes_argument(),
                    invocation.note_argument()},
                   "Each offer is pinned to its best candidate. `match clear` takes one back.");
  const auto percent = parse_integer(above.substr(0, above.size() - (above.ends_with('%') ? 1 : 0)));
  if (percent < 50 || percent > 100) {
    throw RequestError("--above is a percentage from 50 to 100, such as 95.");
  }
  auto [settings, store] = invocation.open_to_write(shop);
  const Time now = system_now();
  std::vector<SureSuggestion> sure =
      sure_suggestions(store, settings, shop, static_cast<float>(*percent) / 100, now);
  const bool asks = invocation.asks_first() && !sure.empty();
  if (dry_run || asks) {
    list_suggestions(sure, invocation.json);
  }
  if (dry_run || (asks && !confirm("Pin them?"))) {
    return dry_run ? Exit::fine : Exit::trouble;
  }
  return report_on(accept_suggestions(store, settings, std::move(sure), invocation.by, now), "Accepted",
                   "suggestion", "offer", invocation);
}

Exit match_export_command(Invocation& invocation) {
  std::string shop;
  invocation.parse({{"shop,--shop", &shop, "Only this shop's"}});

  auto [settings, store] = invocation.open_to_read(shop);
  export_decisions(store, shop, print);
  return Exit::fine;
}

Exit match_load_command(Invocation& invocation) {
  std::string file;
  invocation.parse(
      {{"file", &file, "With the columns shop, offer, decision and product, as `match export` writes it",
        true}},
      "A line that cannot be taken is named, and the others count. The exit status is then 1.");

  // This comes before root gives up its rights, because only the caller may be able to read the file.
  const std::vector<ListRow> rows = read_decisions(file);
  auto [settings, store] = invocation.open_to_write();
  const LoadResult loaded = load_decisions(store, settings, rows, invocation.by, system_now());
  if (loaded.lapsed > 0) {
    log::warn("",
              fmt::format("Passed over {}; write pin to renew one.", counted(loaded.lapsed, "lapsed pin")));
  }
  return report_on(loaded, "Loaded", "decision", "line", invocation);
}

}  // namespace pricefeed::cli
