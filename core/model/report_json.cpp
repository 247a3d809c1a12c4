#include "model/report_json.hpp"

#include <array>

#include <cctz/time_zone.h>
#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace pricefeed {
namespace {

using nlohmann::json;

constexpr std::array<std::pair<const char*, std::int64_t Counts::*>, 8> count_names{{
    {"offers", &Counts::offers},
    {"added", &Counts::added},
    {"changed", &Counts::changed},
    {"removed", &Counts::removed},
    {"skipped", &Counts::skipped},
    {"filtered", &Counts::filtered},
    {"matched", &Counts::matched},
    {"unmatched", &Counts::unmatched},
}};

// Unlike JsonObject's own methods, these two leave out a member that has no value.
void add_if_set(JsonObject& object, std::string_view key, std::string_view text) {
  if (!text.empty()) {
    object.text(key, text);
  }
}

void add_if_set(JsonObject& object, std::string_view key, std::int64_t number) {
  if (number > 0) {
    object.number(key, number);
  }
}

std::string example_json(const Example& example) {
  JsonObject object;
  add_if_set(object, "line", example.line);
  add_if_set(object, "part", example.part);
  add_if_set(object, "id", example.id);
  add_if_set(object, "value", example.value);
  return object.str();
}

Code code_of(const json& object) {
  return stored_code(object.at("code").get<std::string>());
}

std::vector<Reason> reasons_from(const json& list) {
  std::vector<Reason> reasons;
  for (const json& reason : list) {
    reasons.push_back({code_of(reason),
                       reason.at("message"),
                       {reason.value("line", 0L), reason.value("column", 0L), reason.value("excerpt", ""),
                        reason.value("part", "")},
                       reason.value("percent", 0.0),
                       reason.value("hint", ""),
                       reason.value("topic", "")});
    for (const json& remedy : reason.value("remedies", json::array())) {
      reasons.back().remedies.push_back({remedy.at("words"), remedy.at("settings")});
    }
  }
  return reasons;
}

void add_reason_as(JsonObject& object, const Reason& reason, std::string_view message) {
  object.text("code", name_of(reason.code)).text("message", message);
  add_if_set(object, "line", reason.place.line);
  add_if_set(object, "column", reason.place.column);
  add_if_set(object, "part", reason.place.part);
  add_if_set(object, "excerpt", reason.place.excerpt);
  if (reason.percent > 0) {
    object.raw("percent", fmt::format("{}", reason.percent));
  }
}

std::string stored_reason_json(const Reason& reason) {
  JsonObject object;
  add_reason_as(object, reason, reason.what);
  add_if_set(object, "topic", reason.topic);
  if (!reason.remedies.empty()) {
    object.list("remedies", reason.remedies, [](const Remedy& remedy) {
      return JsonObject()
          .text("words", remedy.words)
          .raw("settings", json(remedy.settings).dump(-1, ' ', false, json::error_handler_t::replace))
          .str();
    });
  }
  add_if_set(object, "hint", reason.hint);
  return object.str();
}

void add_report_as(JsonObject& object, const Report& report, std::string (*write_reason)(const Reason&)) {
  object.text("shop", report.shop).number("run", report.run).time("time", report.time);
  object.text("outcome", name_of(report.outcome)).list("reasons", report.reasons, write_reason);
  if (!report.waived.empty()) {
    object.list("waived", report.waived, write_reason);
  }
  if (!report.doubts.empty()) {
    object.list("doubts", report.doubts, write_reason);
  }
  if (!report.notes.empty()) {
    object.list("notes", report.notes, json_string);
  }
  object.list("warnings", report.warnings, warning_json);
  for (const auto& [name, count] : count_names) {
    object.number(name, report.counts.*count);
  }
  if (!report.new_fields.empty() || !report.vanished_fields.empty()) {
    object.list("new_fields", report.new_fields, json_string)
        .list("vanished_fields", report.vanished_fields, json_string);
  }
}

}  // namespace

void add_reason(JsonObject& object, const Reason& reason) {
  add_reason_as(object, reason, reason.message());
}

std::string reason_json(const Reason& reason) {
  JsonObject object;
  add_reason(object, reason);
  return object.str();
}

std::string warning_json(const Warning& warning) {
  return JsonObject()
      .text("code", name_of(warning.code))
      .number("count", warning.count)
      .list("examples", warning.examples, example_json)
      .str();
}

void add_report(JsonObject& object, const Report& report) {
  add_report_as(object, report, reason_json);
}

std::string to_json(const Report& report) {
  JsonObject object;
  add_report(object, report);
  return object.str();
}

std::string to_stored_json(const Report& report) {
  JsonObject object;
  add_report_as(object, report, stored_reason_json);
  return object.raw("changes", std::to_string(report.changes)).str();
}

Report from_stored_json(std::string_view text) {
  const json object = json::parse(text);
  Report report{.shop = object.at("shop"),
                .outcome = outcome_named(object.at("outcome").get<std::string>()).value(),
                .reasons = reasons_from(object.at("reasons")),
                .waived = reasons_from(object.value("waived", json::array())),
                .doubts = reasons_from(object.value("doubts", json::array())),
                .notes = object.value("notes", std::vector<std::string>()),
                .new_fields = object.value("new_fields", std::vector<std::string>()),
                .vanished_fields = object.value("vanished_fields", std::vector<std::string>()),
                .changes = object.value("changes", Hash{0})};
  if (const json& run = object.at("run"); !run.is_null()) {
    report.run = run.get<RunId>();
  }
  cctz::parse("%Y-%m-%dT%H:%M:%SZ", object.at("time"), cctz::utc_time_zone(), &report.time);
  for (const json& warning : object.at("warnings")) {
    report.warnings.push_back({code_of(warning), warning.at("count")});
    for (const json& example : warning.at("examples")) {
      report.warnings.back().examples.push_back({example.value("line", 0L), example.value("id", ""),
                                                 example.value("value", ""), example.value("part", "")});
    }
  }
  for (const auto& [name, count] : count_names) {
    report.counts.*count = object.value(name, std::int64_t{0});
  }
  return report;
}

}  // namespace pricefeed
