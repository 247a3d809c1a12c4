#include "operate/inspect/suspects.hpp"

#include "cli/command.hpp"

namespace pricefeed::cli {

namespace {

std::string suspect_json(const Suspect& suspect) {
  JsonObject object;
  object.text("shop", suspect.shop)
      .text("id", suspect.offer.id)
      .text("title", suspect.offer.title)
      .text("product_id", suspect.product);
  object.text("state", suspect.is_withheld ? "withheld" : "online").text("code", name_of(suspect.code));
  object.text("price", to_string(suspect.price))
      .text("currency", suspect.offer.currency)
      .text("expected", suspect.expected.e4 > 0 ? to_string(suspect.expected) : "");
  object.list("others", suspect.others, [](const Suspect::OtherPrice& other) {
    return JsonObject().text("shop", other.shop).text("price", to_string(other.price)).str();
  });
  return object.text("cause", suspect.cause.code).text("message", suspect.in_words()).str();
}

void print_suspect(const Suspect& suspect) {
  print_line("{}  {}  {}",
             paint(fmt::format("{} {}", suspect.shop, printable(suspect.offer.id)), Colour::bold),
             suspect.is_withheld ? paint("withheld", Colour::yellow) : paint("online", Colour::red),
             printable(suspect.offer.title));
  print_wrapped(suspect.in_words(), 4);
  std::vector<std::string> others;
  for (const auto& [shop, price] : suspect.others) {
    others.push_back(fmt::format("{} {}", shop, to_string(price)));
  }
  if (!others.empty()) {
    print_wrapped(fmt::format("Product {}: {}", printable(suspect.product), listed(others, 6)), 4);
  }
  print_line();
}

}  // namespace

Exit suspects_command(Invocation& invocation) {
  std::string shop;
  std::optional<std::int64_t> limit;
  invocation.parse({{"shop,--shop", &shop, "Only this shop's"},
                    {"--limit", &limit, "How many; 50 unless given, and all with --json"}},
                   "The most harmful come first: those that are online and too cheap.");

  auto [settings, store] = invocation.open_to_read(shop);
  const std::size_t most = invocation.row_limit(limit, 50);
  const std::vector<Suspect> all = find_suspects(store, shop, system_now());
  const auto shown = std::span(all).first(std::min(all.size(), most));
  for (const Suspect& suspect : shown) {
    invocation.json ? print_line(suspect_json(suspect)) : print_suspect(suspect);
  }
  if (!invocation.json && all.empty()) {
    print_line("No offer is withheld, and the other shops' prices speak against none.");
  } else if (!invocation.json) {
    print_line("{}{}.", shown.size() < all.size() ? fmt::format("The first {} of ", shown.size()) : "",
               counted(std::ssize(all), "suspect"));
    print_line("If a price is right:        {}", invocation.command("unblock SHOP OFFER"));
    print_line("If the product is wrong:    {}", invocation.command("match forbid SHOP OFFER PRODUCT"));
    print_line("To take an offer offline:   {}", invocation.command("block SHOP OFFER"));
  }
  return Exit::fine;
}

}  // namespace pricefeed::cli
