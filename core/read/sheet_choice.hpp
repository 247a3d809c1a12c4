#pragma once

#include <span>
#include <vector>

#include "read/layout.hpp"
#include "unpack/bundle.hpp"

namespace pricefeed {

/// The sheets of one workbook that are the feed: all whose names fit `pattern`, or else the one visible sheet
/// that has an id, a price and rows. Throws a Refusal when that is unclear.
std::vector<Part> choose_sheets(const File& file, std::span<const Part> sheets, const std::string& pattern,
                                const FindEssentials& find_essentials);

}  // namespace pricefeed
