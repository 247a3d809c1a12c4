#pragma once

#include <string>

#include "model/json_writer.hpp"
#include "model/report.hpp"

namespace pricefeed {

void add_reason(JsonObject& object, const Reason& reason);
void add_report(JsonObject& object, const Report& report);
std::string reason_json(const Reason& reason);
std::string warning_json(const Warning& warning);

/// One line of JSON: the form in which reports are printed and stored.
std::string to_json(const Report& report);
Report report_from_json(std::string_view text);

}  // namespace pricefeed
