#include <microhttpd.h>

#include "api/routes.hpp"
#include "base/json/json_writer.hpp"
#include "base/os/log.hpp"
#include "base/os/random.hpp"
#include "feed/read/record.hpp"
#include "feed/unpack/unpack.hpp"
#include "import/push/submit.hpp"
#include "model/report_json.hpp"
#include "model/request_error.hpp"

namespace pricefeed::api {
namespace {

/// What the submitter has understood of a request, and what came of it.
class Receipt {
 public:
  /// Reads the mapping from the query string. What is wrong with it is in `errors`.
  explicit Receipt(const HttpRequest& request);

  /// `error` may be empty.
  HttpResponse respond(unsigned status, const std::string& error);

  EntityMapping mapping;
  std::string feed;
  Submission submission;
  std::vector<std::string> errors;

 private:
  std::string configuration() const;

  std::string id_;
  std::int64_t milliseconds_;
  std::string query_string_;
  std::vector<std::string> ignored_;
};

struct Parameter {
  enum class Count : std::uint8_t { required, optional, list };

  std::string_view name;
  Count count;
  void (*read)(EntityMapping&, std::string_view);
};

using enum Parameter::Count;

/// The type comes first, because the others take it as their default.
constexpr std::array<Parameter, 7> parameters{{
    {"entity_type", required,
     [](EntityMapping& mapping, std::string_view text) { mapping.type = type_named(text); }},
    {"origin_code", required,
     [](EntityMapping& mapping, std::string_view text) {
       mapping.origin_code = CodeTemplate::parse(text, mapping.type);
       if (mapping.origin_code->type != mapping.type) {
         throw std::invalid_argument("it names another type than entity_type");
       }
     }},
    {"vocab_prefix", required,
     [](EntityMapping& mapping, std::string_view text) {
       mapping.vocabulary_prefix = text.substr(0, text.find_last_not_of('.') + 1);
     }},
    {"name", optional, [](EntityMapping& mapping, std::string_view text) { mapping.name = text; }},
    {"codes", list,
     [](EntityMapping& mapping, std::string_view text) {
       mapping.codes.push_back(CodeTemplate::parse(text, mapping.type));
     }},
    {"incoming_edges", list,
     [](EntityMapping& mapping, std::string_view text) {
       mapping.incoming_edges.push_back(EdgeTemplate::parse(text, mapping.type));
     }},
    {"outgoing_edges", list,
     [](EntityMapping& mapping, std::string_view text) {
       mapping.outgoing_edges.push_back(EdgeTemplate::parse(text, mapping.type));
     }},
}};

void read_parameter(const Parameter& parameter, const Pairs& query, EntityMapping& mapping) {
  std::vector<std::string_view> values;
  for (const auto& [name, text] : query) {
    if (name == parameter.name) {
      std::ranges::copy(split(text, parameter.count == list ? "," : ""), std::back_inserter(values));
    }
  }
  if (parameter.count != list && values.size() != 1 && (parameter.count == required || !values.empty())) {
    throw std::invalid_argument(values.empty() ? "it is missing" : "it is there more than once");
  }
  for (const std::string_view value : values) {
    if (find_invalid_utf8(value) != std::string_view::npos || !is_fit_id(value)) {
      throw std::invalid_argument("it is not one line of UTF-8, of at most 1,000 bytes");
    }
    parameter.read(mapping, value);
  }
}

Receipt::Receipt(const HttpRequest& request)
    : id_(random_uuid()),
      milliseconds_(std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now())
                        .time_since_epoch()
                        .count()),
      query_string_(request.query_string) {
  bool has_type = true;
  for (const Parameter& parameter : parameters) {
    try {
      read_parameter(parameter, request.query, mapping);
    } catch (const std::invalid_argument& error) {
      errors.push_back(fmt::format("The parameter {} is wrong: {}.", parameter.name, error.what()));
    }
    if (mapping.type.empty()) {  // A stand-in, so that the other faults are told too.
      mapping.type = "/?";
      has_type = false;
    }
  }
  mapping.type.resize(has_type ? mapping.type.size() : 0);
  for (const auto& [name, value] : request.query) {
    if (!name.empty() && std::ranges::count(parameters, name, &Parameter::name) == 0) {
      ignored_.push_back(name);
    }
  }
}

std::string Receipt::configuration() const {
  const auto written = [](const auto& pattern) { return json_string(pattern.str()); };
  JsonObject object;
  object.text("name_template", mapping.name)
      .text("origin_entity_code_template", mapping.origin_code ? mapping.origin_code->str() : "");
  object.text("entity_type", mapping.type).text("vocabulary_prefix", mapping.vocabulary_prefix);
  object.list("entity_code_templates", mapping.codes, written)
      .list("incoming_edges_templates", mapping.incoming_edges, written);
  return object.list("outgoing_edges_templates", mapping.outgoing_edges, written).str();
}

HttpResponse Receipt::respond(unsigned status, const std::string& error) {
  if (!error.empty()) {
    errors.insert(errors.begin(), error);
  }
  const auto& [received, accepted, fault, report] = submission;
  const Counts counts = accepted > 0 ? report.counts : Counts{};
  JsonObject receipt;
  receipt.raw("submission", JsonObject().text("id", id_).number("timestamp", milliseconds_).str());
  receipt.raw("query_string", json_string(query_string_)).raw("configuration", configuration());
  receipt.list("ignored_parameters", ignored_, json_string).text("feed_id", feed);
  receipt.raw(
      "status",
      JsonObject().number("code", status).text("description", MHD_get_reason_phrase_for(status)).str());
  receipt.list("errors", errors, json_string);
  receipt.raw("records", JsonObject()
                             .number("received", received)
                             .number("accepted", accepted)
                             .number("rejected", received - accepted)
                             .str());
  receipt.raw("changes", JsonObject()
                             .number("added", counts.added)
                             .number("changed", counts.changed)
                             .number("removed", counts.removed)
                             .number("skipped", counts.skipped + counts.filtered)
                             .str());
  receipt.list("reasons", report.reasons, reason_json).list("warnings", report.warnings, warning_json);
  return {status, receipt.str() + "\n", "application/json"};
}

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
