#pragma once

#include <functional>

#include "web/visit.hpp"

namespace pricefeed::web {

/// Has `work` answer the request in the background. If that takes longer than `patience`, the visitor is sent
/// to a page that shows its progress, and then its answer.
HttpResponse serve_in_background(Visit& visit, std::chrono::milliseconds patience,
                                 std::function<HttpResponse(Progress&)> work);

/// The link to the progress of the shop's import that someone has ordered; empty when none is under way.
std::string import_progress_link(Visit& visit, const std::string& shop);

}  // namespace pricefeed::web
