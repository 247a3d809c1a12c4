#pragma once

#include <span>

#include "cli/command.hpp"
#include "model/report.hpp"

// Reports and overrides as people read them.
namespace pricefeed::cli {

Colour colour_of(Outcome outcome);

/// The outcome and counts on a line, then the reasons and warnings, and what to do next. JSON if asked for.
void print_report(const Report& report, const Invocation& invocation, std::size_t shop_width = 0);

void print_reasons(std::span<const Reason> reasons);

void print_field_changes(const Report& report);
void print_notes(const Report& report);

/// Prints the warnings with their examples and fixes.
void print_warnings(std::span<const Warning> warnings);

std::string override_json(const Override& entry);
void print_overrides(std::string_view heading, const std::vector<Override>& entries,
                     const cctz::time_zone& zone);

}  // namespace pricefeed::cli
