#include <fmt/core.h>

#include "api/receipt.hpp"
#include "api/routes.hpp"
#include "model/request_error.hpp"
#include "os/log.hpp"
#include "unpack/unpack.hpp"

namespace pricefeed::api {
namespace {

constexpr std::int64_t largest_on_the_wire = std::int64_t{256} << 20;
constexpr std::int64_t largest_unpacked = std::int64_t{2} << 30;

HttpResponse refusal_of(Receipt& receipt, const Grant& grant, const Reason& reason) {
  if (reason.code == Code::feed_too_large || reason.code == Code::record_too_large) {
    return receipt.respond(413, reason.what + " Send it in parts.");
  }
  return receipt.respond(info_of(reason.code).outcome == Outcome::failed ? 409 : 400, told_to(grant, reason));
}

/// Turns what `work` throws into a receipt.
template <class Result, class Work>
Result attempt(Receipt& receipt, const Grant& grant, const Work& work) {
  try {
    return work();
  } catch (const Refusal& refusal) {
    return refusal_of(receipt, grant, refusal.reason);
  } catch (const RequestError& error) {
    return receipt.respond(409, error.what());
  } catch (const Interrupted&) {
    return receipt.respond(503,
                           "The daemon is stopping, or the shop has just been paused. Nothing was stored.");
  } catch (const std::exception& error) {
    log::error("", fmt::format("a submission failed: {}", error.what()));
    return receipt.respond(500, "The records could not be stored; see the daemon's log.");
  }
}

HttpResponse take(RequestContext& call, Receipt& receipt, HttpBody& body) {
  const ImportOptions options = call.options();
  const PushQueue::Turn turn(call.backend.pushes, receipt.feed, options.stop);
  const Semaphore::Pass pass(body.size > (64 << 10) ? &call.backend.large_jobs : nullptr, options.stop);
  const FeedFile records = unpack({std::move(body.file), body.size, ""},
                                  {call.store().folder().path(), largest_unpacked, options.stop});
  submit(call.store(), call.settings(), receipt.mapping, records.file, options, receipt.submission);
  call.tell_alerts_of(receipt.feed);
  const Submission& submission = receipt.submission;
  for (const Reason& reason : submission.report.reasons) {
    receipt.errors.push_back(fmt::format("{}: {}", name_of(reason.code), reason.message()));
  }
  const unsigned status = !receipt.errors.empty() ? 409 : submission.fault.empty() ? 200 : 400;
  return receipt.respond(status, submission.fault);
}

}  // namespace

HttpReply serve_submitter(ServerContext& backend, const HttpRequest& request,
                          const std::optional<Grant>& grant) {
  const auto receipt = std::make_shared<Receipt>(request);
  if (!grant) {
    return receipt->respond(401, std::string(no_valid_token));
  }
  if (request.method != "POST") {
    return receipt->respond(405, "Use POST.");
  }
  if (!receipt->errors.empty()) {
    return receipt->respond(400, "");
  }
  return attempt<HttpReply>(*receipt, *grant, [&]() -> HttpReply {
    RequestContext call(backend, *grant);
    const std::string feed = feed_for(receipt->mapping);
    if (!call.reaches(feed)) {
      return receipt->respond(
          403, fmt::format("This token can send only entity_type=/Offer with the origin {}.", grant->shop));
    }
    submission_target(call.store(), call.settings(), receipt->mapping);
    receipt->feed = feed;
    const auto respond = [&backend, receipt, caller = *grant](HttpBody& body) {
      return attempt<HttpResponse>(*receipt, caller, [&] {
        RequestContext taking(backend, caller);
        return take(taking, *receipt, body);
      });
    };
    return HttpUpload{
        largest_on_the_wire, false, respond,
        [receipt](unsigned status, const std::string& why) { return receipt->respond(status, why); }};
  });
}

}  // namespace pricefeed::api
