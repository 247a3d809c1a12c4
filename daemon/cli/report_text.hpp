#pragma once

#include <span>

#include "cli/command.hpp"
#include "cli/terminal.hpp"
#include "json/json_writer.hpp"
#include "model/report.hpp"
#include "onboard/check.hpp"

// Reports as people read them.
namespace pricefeed::cli {

Colour colour_of(Outcome outcome);

/// The outcome and counts on a line, then the reasons and warnings, and what to do next. JSON if asked for.
void print_report(const Report& report, const Invocation& invocation, std::size_t shop_width = 0);

void print_reasons(std::span<const Reason> reasons);

void print_field_changes(const Report& report);
void print_notes(const Report& report);

/// Prints the warnings with their examples and fixes.
void print_warnings(std::span<const Warning> warnings);

/// `as_shop` says that the report compares with what the shop has online.
void print_check(const Check& check, bool as_shop);

/// The report, with what the check found as further members.
JsonObject check_json(const Check& check);

}  // namespace pricefeed::cli
