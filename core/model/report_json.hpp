#pragma once

#include <string>

#include "base/json/json_writer.hpp"
#include "model/report.hpp"

namespace pricefeed {

void add_reason(JsonObject& object, const Reason& reason);
void add_report(JsonObject& object, const Report& report);
std::string reason_json(const Reason& reason);
std::string warning_json(const Warning& warning);

/// One line of JSON, as reports are printed.
std::string to_json(const Report& report);

/// As reports are stored: with each reason's hint apart from its message, so that reading one back needs
/// neither today's wording nor today's codes.
std::string to_stored_json(const Report& report);
Report from_stored_json(std::string_view text);

}  // namespace pricefeed
