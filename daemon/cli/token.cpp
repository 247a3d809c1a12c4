#include <fmt/core.h>

#include "cli/override_text.hpp"
#include "cli/terminal.hpp"
#include "context/tickets.hpp"
#include "context/tokens.hpp"
#include "json/json_writer.hpp"
#include "model/request_error.hpp"
#include "text/wording.hpp"

namespace pricefeed::cli {
namespace {

class CreateCommand final : public Command {
 public:
  Usage usage() override {
    return {
        "token create",
        "Print a new token for the HTTP API and the console",
        {{"--admin", &admin_, "It reaches everything"},
         {"--shop", &grant_.shop, "It reaches this shop alone"},
         {"--name", &grant_.name, "Whose it is, for the record of what is done with it"},
         {"--expires", &expires_, "A duration such as 12h or 365d, or a date; 90d unless given"},
         {"--link", &as_link_, "Print a link that signs in to the console once, in the place of the token"}},
        "The token is shown this once. A link works for a week, and the sign-in then lasts 30 days at most."};
  }

  Exit run(const Invocation& invocation) override {
    if (admin_ == !grant_.shop.empty()) {
      throw RequestError("Give either --admin or --shop ID.");
    }
    const Settings settings = invocation.load_to_write();
    if (!admin_) {
      settings.at(grant_.shop);
    }
    const Time now = system_now();
    grant_.created_by = invocation.user;
    grant_.expires_at = time_to_come(expires_, now, settings.site.zone());
    const std::string console = settings.site.console_url();
    if (as_link_ && console.empty()) {
      throw RequestError("A link leads to the console. Set listen under [http] first.");
    }
    std::string token = Tokens(settings.site.state_dir).create(grant_, now);
    if (as_link_) {
      const Tickets links(settings.site.state_dir, Tickets::Kind::link);
      token = console + "/sign-in#token=" + links.issue(grant_, now + std::chrono::days(7), now);
    }
    print_line(invocation.json ? JsonObject()
                                     .text(as_link_ ? "link" : "token", token)
                                     .text("id", grant_.id)
                                     .text("shop", grant_.shop)
                                     .time("expires_at", grant_.expires_at)
                                     .str()
                               : token);
    return Exit::fine;
  }

 private:
  bool admin_ = false;
  bool as_link_ = false;
  Grant grant_;
  std::string expires_ = "90d";
};

void print_grants(const std::vector<Grant>& grants, const Invocation& invocation, const Settings& settings) {
  Table table({"ID", "REACHES", "NAME", "CREATED BY", "EXPIRES"});
  for (const Grant& grant : grants) {
    if (invocation.json) {
      print_line(JsonObject()
                     .text("id", grant.id)
                     .text("shop", grant.shop)
                     .text("name", grant.name)
                     .text("created_by", grant.created_by)
                     .time("expires_at", grant.expires_at)
                     .str());
    }
    table.add({{grant.id},
               {grant.is_admin() ? "everything" : grant.shop},
               {printable(grant.name)},
               {printable(grant.created_by)},
               {local_text(grant.expires_at, settings.site.zone()),
                grant.expires_at <= system_now() ? Colour::red : Colour::none}});
  }
  if (!invocation.json) {
    grants.empty() ? print_line("There is no token.") : table.print();
  }
}

class ListCommand final : public Command {
 public:
  Usage usage() override { return {"token list", "Show the tokens that are not revoked"}; }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load();
    print_grants(Tokens(settings.site.state_dir).all(), invocation, settings);
    return Exit::fine;
  }
};

class RevokeCommand final : public Command {
 public:
  Usage usage() override {
    return {"token revoke",
            "End a token at once",
            {{"token", &token_, "Its id, which `token list` shows, or the token itself"},
             {"--shop", &shop_, "All of this shop's tokens"}}};
  }

  Exit run(const Invocation& invocation) override {
    const Settings settings = invocation.load_to_write();
    const Tokens tokens(settings.site.state_dir);
    std::vector<Grant> grants = tokens.all();
    const std::string signed_id = tokens.id_of(token_);
    std::erase_if(grants, [&](const Grant& grant) {
      return grant.id != token_ && grant.id != signed_id && (shop_.empty() || grant.shop != shop_);
    });
    if (grants.empty()) {
      throw RequestError(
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

 private:
  std::string token_;
  std::string shop_;
};

}  // namespace

std::unique_ptr<Command> token_create_command() {
  return std::make_unique<CreateCommand>();
}

std::unique_ptr<Command> token_list_command() {
  return std::make_unique<ListCommand>();
}

std::unique_ptr<Command> token_revoke_command() {
  return std::make_unique<RevokeCommand>();
}

}  // namespace pricefeed::cli
