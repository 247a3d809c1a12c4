#include "base/net/url.hpp"
#include "cli/command.hpp"
#include "context/tokens.hpp"

namespace pricefeed::cli {
namespace {

JsonObject& add_grant(JsonObject& object, const Grant& grant) {
  return object.text("id", grant.id)
      .text("shop", grant.shop)
      .text("role", grant.is_staff() ? name_of(grant.role) : "shop");
}

void print_grants(const std::vector<Grant>& grants, const Invocation& invocation, const Settings& settings) {
  Table table({"ID", "REACHES", "NAME", "CREATED BY", "EXPIRES"});
  for (const Grant& grant : grants) {
    if (invocation.json) {
      JsonObject object;
      add_grant(object, grant).text("name", grant.name).text("created_by", grant.created_by);
      print_line(object.time("expires_at", grant.expires_at).str());
    }
    table.add({{grant.id},
               {grant.is_admin()   ? "everything"
                : grant.is_staff() ? fmt::format("the console, as {}", name_of(grant.role))
                                   : grant.shop},
               {printable(grant.name)},
               {printable(grant.created_by)},
               {local_text(grant.expires_at, settings.site.zone()),
                grant.expires_at <= system_now() ? Colour::red : Colour::none}});
  }
  if (!invocation.json) {
    grants.empty() ? print_line("There is no token.") : table.print();
  }
}

}  // namespace

Exit token_create_command(Invocation& invocation) {
  bool admin = false;
  bool as_link = false;
  std::string role;
  Grant grant;
  std::string expires = "90d";
  invocation.parse(
      {{"--admin", &admin, "It reaches everything"},
       {"--role",
        &role,
        "It is for the console: a viewer looks, and an editor also acts",
        false,
        {"viewer", "editor"}},
       {"--shop", &grant.shop, "It reaches this shop alone"},
       {"--name", &grant.name, "Whose it is, for the record of what is done with it"},
       {"--expires", &expires, "A duration such as 12h or 365d, or a date; 90d unless given"},
       {"--link", &as_link, "Print a link that signs in to the console once, in the place of the token"}},
      "The token is shown this once. A link works for a week, and the sign-in then lasts 30 days at most.");

  if (std::ranges::count(std::array{admin, !role.empty(), !grant.shop.empty()}, true) != 1) {
    throw RequestError("Give one of --admin, --role ROLE and --shop ID.");
  }
  grant.role = admin ? Role::admin : role_named(role);
  const Settings settings = invocation.load_to_write();
  if (!grant.is_staff()) {
    settings.at(grant.shop);
  }
  const Time now = system_now();
  grant.created_by = invocation.by.who;
  grant.expires_at = time_to_come(expires, now, settings.site.zone());
  const std::string console = settings.site.console_url();
  if (as_link && console.empty()) {
    throw RequestError("A link leads to the console. Set listen under [http] first.");
  }
  std::string token = Tokens(settings.site.state_dir).create(grant, now);
  if (as_link) {
    const SignInTickets links(settings.site.state_dir, SignInTickets::Kind::link);
    token = console + "/sign-in#token=" + links.issue(grant, now + std::chrono::days(7), now);
  }
  JsonObject object;
  add_grant(object.text(as_link ? "link" : "token", token), grant);
  invocation.print_result(object.time("expires_at", grant.expires_at), token);
  return Exit::fine;
}

Exit token_list_command(Invocation& invocation) {
  invocation.parse({});
  const Settings settings = invocation.load();
  print_grants(Tokens(settings.site.state_dir).all(), invocation, settings);
  return Exit::fine;
}

Exit token_revoke_command(Invocation& invocation) {
  std::string token;
  std::string shop;
  invocation.parse(
      {{"token", &token, "Its id, which `token list` shows, the token itself, or its unused link"},
       {"--shop", &shop, "All of this shop's tokens"}});

  const Settings settings = invocation.load_to_write();
  const Tokens tokens(settings.site.state_dir);
  std::vector<Grant> grants = tokens.all();
  const auto linked = SignInTickets(settings.site.state_dir, SignInTickets::Kind::link)
                          .verify(token.substr(token.rfind('=') + 1), system_now());
  const std::string signed_id = linked ? linked->id : tokens.id_of(token);
  std::erase_if(grants, [&](const Grant& grant) {
    return grant.id != token && grant.id != signed_id && (shop.empty() || grant.shop != shop);
  });
  if (grants.empty()) {
    throw is_url(token)
        ? RequestError(
              "That link has been used or has expired. To sign its user out, revoke the id that `token list` "
              "shows.")
        : RequestError(
              "There is no such token, or it is revoked already. `token list` shows those that are left.");
  }
  for (const Grant& grant : grants) {
    tokens.revoke(grant);
  }
  if (!invocation.json) {
    print_line("Revoked {}:", counted(std::ssize(grants), "token"));
  }
  print_grants(grants, invocation, settings);
  return Exit::fine;
}

}  // namespace pricefeed::cli
