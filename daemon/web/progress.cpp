#include <fmt/core.h>

#include "web/pages.hpp"

namespace pricefeed::web {

namespace {

std::string import_job(const std::string& shop) {
  return "import-" + shop;
}

/// A shop's import has one name whoever orders it. Any other request has the same name only when it is sent
/// again.
std::string job_name(const Visit& visit) {
  if (visit.request.path == "/import") {
    return import_job(visit["shop"]);
  }
  return fmt::format("{:016x}", visit.digest());
}

HttpResponse answer_of(const Visit& visit, const BackgroundWork::Job& job) {
  return job.owner == visit.session ? job.answer.get() : redirect(job.page);
}

}  // namespace

HttpResponse serve_in_background(Visit& visit, std::chrono::milliseconds patience,
                                 std::function<HttpResponse(Progress&)> work) {
  const std::string name = job_name(visit);
  const std::string page = visit.settings().has_settings(visit["shop"]) ? shop_link(visit["shop"]) : "/";
  const auto job = visit.backend.background().start(name, visit.session, page, std::move(work));
  if (!job) {
    throw PageError(503, "Much other work is under way, so nothing was done. Try again in a moment.");
  }
  return job->ends_within(patience) ? answer_of(visit, *job) : redirect(link("/progress", {{"job", name}}));
}

std::string import_progress_link(Visit& visit, const std::string& shop) {
  const auto job = visit.backend.background().find(import_job(shop));
  return job && !job->ends_within({}) ? link("/progress", {{"job", import_job(shop)}}) : "";
}

HttpResponse show_progress(Visit& visit) {
  const auto job = visit.backend.background().find(visit["job"]);
  if (!job) {
    throw PageError(404,
                    "That work is no longer known, maybe since the service has restarted. The shop's page "
                    "shows what was done.");
  }
  if (job->ends_within(std::chrono::milliseconds(200))) {
    return answer_of(visit, *job);
  }
  const std::int64_t bytes = job->progress.bytes;
  const std::int64_t records = job->progress.records;
  PageData page;
  page.text("fetched", bytes > 0 ? byte_size(bytes) : "")
      .text("read", records > 0 ? counted(records, "record") : "");
  page.text("elapsed", roughly(std::max(visit.now - job->started, Seconds(1)))).text("back", job->page);
  const std::string name = visit["job"];
  HttpResponse response = visit.show(
      "progress",
      name.starts_with(import_job("")) ? "Importing " + name.substr(import_job("").size()) : "Working", page);
  response.headers.emplace_back("Refresh", "1");
  return response;
}

}  // namespace pricefeed::web
