#include "api/receipt.hpp"

#include <fmt/core.h>
#include <microhttpd.h>

#include "json/json_writer.hpp"
#include "model/report_json.hpp"
#include "os/random.hpp"
#include "read/record.hpp"

namespace pricefeed::api {
namespace {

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

}  // namespace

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

}  // namespace pricefeed::api
