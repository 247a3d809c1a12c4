#pragma once

#include <string>
#include <vector>

#include "unpack/feed_file.hpp"

namespace pricefeed {

/// Whether an archive with these files is a workbook or another office document.
bool is_office_file(const std::vector<std::string>& paths);

/// Turns an xlsx or ods file into a bundle of its sheets, in bounded memory. Throws a Refusal for any other
/// office file.
FeedFile read_workbook(const File& zip, const std::vector<std::string>& paths, const SpoolOptions& spooling);

}  // namespace pricefeed
