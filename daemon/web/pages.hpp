#pragma once

#include <optional>

#include "context/request_context.hpp"
#include "http/http.hpp"
#include "web/visit.hpp"

// What is shown, and what is done. console.cpp says at which address, and to whom.
namespace pricefeed::web {

HttpResponse show_overview(Visit& visit);
HttpResponse show_shop(Visit& visit);
HttpResponse show_held(Visit& visit);
HttpResponse show_offer(Visit& visit);
HttpResponse show_products(Visit& visit);
HttpResponse show_product(Visit& visit);
HttpResponse show_review(Visit& visit);
HttpResponse show_check_form(Visit& visit);

HttpResponse import_now(Visit& visit);
HttpResponse approve_run(Visit& visit);
HttpResponse decide(Visit& visit);
HttpResponse undo(Visit& visit);
HttpResponse check_upload(Visit& visit);

/// The pages for people, behind signing in.
HttpReply serve_console(ServerContext& backend, const HttpRequest& request);

/// The session of a browser that has signed in; empty when it has not.
std::string session_in_cookie(const HttpRequest& request);

}  // namespace pricefeed::web
