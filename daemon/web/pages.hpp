#pragma once

#include <functional>

#include "context/request_context.hpp"
#include "http/http.hpp"
#include "web/visit.hpp"

// What is shown, and what is done. console.cpp says at which address, and to whom.
namespace pricefeed::web {

using Page = HttpResponse(Visit& visit);

Page show_overview, show_shop, show_held, show_offer, show_products, show_product, show_review,
    show_check_form, show_suspects, show_set_aside, show_held_shops, preview_step, show_search, show_report,
    download_report, show_mapping, show_add_shop, show_progress;
Page import_now, approve_run, approve_several, take_step, check_upload, edit_mapping, settle_doubt;

/// Has `work` answer the request in the background. If that takes longer than `patience`, the visitor is sent
/// to a page that shows its progress, and then its answer.
HttpResponse serve_in_background(Visit& visit, std::chrono::milliseconds patience,
                                 std::function<HttpResponse(Progress&)> work);

/// The link to the progress of the shop's import that someone has ordered; empty when none is under way.
std::string import_progress_link(Visit& visit, const std::string& shop);

/// The pages for people, behind signing in.
HttpReply serve_console(ServerContext& backend, const HttpRequest& request);

/// The session of a browser that has signed in; empty when it has not.
std::string session_in_cookie(const HttpRequest& request);

}  // namespace pricefeed::web
