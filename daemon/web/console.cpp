#include <fmt/core.h>
#include <openssl/crypto.h>

#include "base/text/text.hpp"
#include "model/request_error.hpp"
#include "web/pages.hpp"
#include "web/paging.hpp"
#include "web/templates.hpp"

namespace pricefeed::web {
namespace {

constexpr std::int64_t largest_form = 512 << 10;
constexpr std::int64_t largest_feed = std::int64_t{256} << 20;

enum class Audience : std::uint8_t { everyone, staff, editors };

struct Route {
  std::string_view method;
  std::string_view path;
  Audience audience;
  Page* serve;
  /// For work that may take long: after this time the visitor is shown its progress.
  std::optional<std::chrono::milliseconds> patience{};
};

/// A browser keeps one set of cookies for all of a host's ports, and each may have a console.
std::string cookie_name(const HttpRequest& request) {
  const std::string host = value_in(request.headers, "host");
  return fmt::format("pricefeed_token_{}", parse_integer(host.substr(host.rfind(':') + 1)).value_or(0));
}

/// The session goes nowhere but to this server, and no script reads it.
HttpResponse with_cookie(HttpResponse response, const HttpRequest& request, std::string_view session,
                         Seconds life) {
  const bool is_secure = value_in(request.headers, "x-forwarded-proto") == "https";
  response.headers.emplace_back(
      "Set-Cookie", fmt::format("{}={}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{}", cookie_name(request),
                                session, life.count(), is_secure ? "; Secure" : ""));
  return response;
}

HttpResponse sign_out(Visit& visit) {
  visit.backend.sessions.end(visit.session);
  return with_cookie(redirect("/sign-in"), visit.request, "", Seconds(0));
}

using enum Audience;
using namespace std::chrono_literals;

constexpr auto routes = std::to_array<Route>({
    {"GET", "/", everyone, show_overview},
    {"GET", "/shop", everyone, show_shop},
    {"GET", "/held", everyone, show_held},
    {"GET", "/offer", everyone, show_offer},
    {"GET", "/search", everyone, show_search},
    {"GET", "/report", everyone, show_report},
    {"GET", "/report.csv", everyone, download_report},
    {"GET", "/check", everyone, show_check_form},
    {"GET", "/products", staff, show_products},
    {"GET", "/product", staff, show_product},
    {"GET", "/review", staff, show_review},
    {"GET", "/suspects", staff, show_suspects},
    {"GET", "/set-aside", staff, show_set_aside},
    {"GET", "/held-shops", staff, show_held_shops},
    {"GET", "/step-in", editors, preview_step, 5s},
    {"GET", "/mapping", editors, show_mapping},
    {"GET", "/add-shop", editors, show_add_shop},
    {"GET", "/progress", editors, show_progress},
    {"POST", "/check", everyone, check_upload},
    {"POST", "/sign-out", everyone, sign_out},
    {"POST", "/import", editors, import_now, 1s},
    {"POST", "/approve", editors, approve_run, 5s},
    {"POST", "/approve-several", editors, approve_several, 5s},
    {"POST", "/step-in", editors, take_step, 5s},
    {"POST", "/mapping", editors, edit_mapping, 5s},
    {"POST", "/settle", editors, settle_doubt, 5s},
});

HttpResponse guarded(HttpResponse response) {
  response.headers.insert(
      response.headers.end(),
      {{"Content-Security-Policy",
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"},
       {"Referrer-Policy", "same-origin"}});
  if (value_in(response.headers, "Cache-Control").empty()) {
    response.headers.emplace_back("Cache-Control", "no-store");
  }
  return response;
}

/// A page for someone who has not signed in, or not yet been let in.
HttpResponse bare_page(unsigned status, std::string_view name, std::string_view title,
                       std::string_view message, std::string_view next = "") {
  const PageData data = PageData().text("page_title", title).text("message", message).text("next", next);
  return guarded({status, render(name, data), "text/html; charset=utf-8"});
}

HttpResponse refusal(unsigned status, const std::string& why) {
  return bare_page(status, "error", "That did not work", why);
}

/// A browser says where a form was; what says nothing is no browser, and has no cookie to be abused.
bool comes_from_elsewhere(const HttpRequest& request) {
  if (const std::string site = value_in(request.headers, "sec-fetch-site"); !site.empty()) {
    return site != "same-origin" && site != "none";
  }
  const std::string origin = value_in(request.headers, "origin");
  return !origin.empty() && !origin.ends_with("://" + value_in(request.headers, "host"));
}

std::optional<HttpResponse> static_file(const HttpRequest& request) {
  for (const auto& [name, text] : files()) {
    const char* type = name.ends_with(".css")   ? "text/css"
                       : name.ends_with(".js")  ? "text/javascript"
                       : name.ends_with(".svg") ? "image/svg+xml"
                                                : nullptr;
    if (type != nullptr && request.only_reads() && request.path.substr(1) == name) {
      return HttpResponse{
          200, std::string(text), fmt::format("{}; charset=utf-8", type), {{"Cache-Control", "max-age=600"}}};
    }
  }
  return std::nullopt;
}

/// Where to go after signing in, which can only be one of the pages here.
std::string own_page(const std::string& address) {
  const bool is_one = std::ranges::count(routes, address.substr(0, address.find('?')), &Route::path) > 0 &&
                      std::ranges::all_of(address, [](char c) { return c > ' ' && c <= '~'; });
  return is_one ? address : "/";
}

/// The page that a form was sent from; empty for any other request.
std::string page_of_form(const HttpRequest& request) {
  const std::string referer = value_in(request.headers, "referer");
  const std::size_t path = referer.find('/', std::string_view("https://").size());
  return request.only_reads() || path == std::string::npos ? "" : own_page(referer.substr(path));
}

HttpReply sign_in(ServerContext& backend, const HttpRequest& request) {
  if (request.only_reads()) {
    return bare_page(200, "sign_in", "Sign in", "", own_page(value_in(request.query, "next")));
  }
  const auto respond = [&backend, request](HttpBody& form) {
    const std::string token(trim(value_in(form.fields, "token")));
    const std::string next = own_page(value_in(form.fields, "next"));
    const Time now = system_now();
    auto grant = backend.links.verify(token, now);
    grant = grant && backend.links.end(token) ? grant : backend.tokens.verify(token, now);
    if (!grant) {
      return bare_page(
          401, "sign_in", "Sign in",
          "That token or link is not valid. It may have expired or been revoked, and a link works only once.",
          next);
    }
    backend.sessions.end(session_in_cookie(request));
    const Time until = std::min<Time>(grant->expires_at, now + std::chrono::days(30));
    return with_cookie(guarded(redirect(next)), request, backend.sessions.issue(*grant, until, now),
                       until - now);
  };
  return HttpUpload{largest_form, true, respond, refusal};
}

/// What `serve` answers, or a page that tells what it throws.
HttpResponse page_or_error(Visit& visit, const std::function<HttpResponse(Visit&)>& serve) {
  const auto failure = [&](unsigned status, std::string_view why) {
    return visit.show("error", status == 404 ? "Not found" : "That did not work",
                      PageData().text("message", why).text("back", page_of_form(visit.request)), status);
  };
  try {
    return serve(visit);
  } catch (const PastLastPage& first_page) {
    return redirect(first_page.what());
  } catch (const PageError& error) {
    return failure(error.status, error.what());
  } catch (const RequestError& error) {
    return failure(409, error.what());
  } catch (const SettingsError& error) {
    return failure(409, visit.grant.is_staff()
                            ? error.what()
                            : "The shop's settings are wrong. That is for the site's operator to mend.");
  }
}

HttpResponse serve_route(const Route& route, Visit& visit) {
  const std::string sent = visit["form_key"];
  const std::string& key = visit.form_key;
  if (visit.body != nullptr &&
      (sent.size() != key.size() || CRYPTO_memcmp(sent.data(), key.data(), sent.size()) != 0)) {
    throw PageError(403, "The form is from an earlier sign-in, or from elsewhere. Load its page again.");
  }
  if (!route.patience) {
    return route.serve(visit);
  }
  const auto body = visit.body != nullptr ? std::make_shared<HttpBody>(std::move(*visit.body)) : nullptr;
  if (body) {
    visit.body->fields = body->fields;
  }
  auto work = [&route, &backend = visit.backend, grant = visit.grant, request = visit.request,
               body](Progress& progress) {
    Visit later(backend, grant, request, body.get());
    later.progress = &progress;
    return page_or_error(later, route.serve);
  };
  return serve_in_background(visit, *route.patience, std::move(work));
}

HttpResponse serve(const Route& route, ServerContext& backend, const Grant& grant, const HttpRequest& request,
                   HttpBody* body) {
  Visit visit(backend, grant, request, body);
  return guarded(page_or_error(visit, [&](Visit& own) { return serve_route(route, own); }));
}

}  // namespace

std::string session_in_cookie(const HttpRequest& request) {
  return value_in(request.cookies, cookie_name(request));
}

HttpReply serve_console(ServerContext& backend, const HttpRequest& request) {
  if (auto file = static_file(request)) {
    return std::move(*file);
  }
  if (!request.only_reads() && comes_from_elsewhere(request)) {
    return refusal(403, "The form was sent from another site.");
  }
  if (request.path == "/sign-in") {
    return sign_in(backend, request);
  }
  const auto* route = std::ranges::find_if(routes, [&](const Route& one) {
    return one.path == request.path &&
           one.method == (request.only_reads() ? "GET" : std::string_view(request.method));
  });
  if (route == routes.end()) {
    return std::ranges::count(routes, request.path, &Route::path) > 0
               ? refusal(405, "That address is not for this method.")
               : bare_page(404, "error", "Not found", "There is no such page.");
  }
  const auto grant = backend.sessions.verify(session_in_cookie(request), system_now());
  if (!grant && !request.only_reads()) {
    return bare_page(401, "sign_in", "Sign in", "You were signed out, so nothing was done.",
                     page_of_form(request));
  }
  if (!grant) {
    const std::string here =
        request.query_string.empty() ? request.path : request.path + "?" + request.query_string;
    return guarded(redirect(link("/sign-in", {{"next", here != "/" ? here : ""}})));
  }
  if (route->audience != everyone && !grant->is_staff()) {
    return refusal(403, "That is for the site's operator.");
  }
  if (route->audience == editors && !grant->can_edit()) {
    return refusal(
        403, "Your token lets you look, but not act. The site's operator can give you one for an editor.");
  }
  if (request.only_reads()) {
    return serve(*route, backend, *grant, request, nullptr);
  }
  const auto respond = [route, &backend, caller = *grant, request](HttpBody& body) {
    return serve(*route, backend, caller, request, &body);
  };
  return HttpUpload{route->serve == check_upload ? largest_feed : largest_form, true, respond, refusal};
}

}  // namespace pricefeed::web
