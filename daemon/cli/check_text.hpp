#pragma once

#include "json/json_writer.hpp"
#include "onboard/check.hpp"

namespace pricefeed::cli {

/// `as_shop` says that the report compares with what the shop has online.
void print_check(const Check& check, bool as_shop);

/// The report, with what the check found as further members.
JsonObject check_json(const Check& check);

}  // namespace pricefeed::cli
