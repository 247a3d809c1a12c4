#pragma once

#include "import/stages.hpp"

namespace pricefeed {

// Each reads a source's records to their end and compares them with the store, under the feed's lock.

/// Throws a Refusal when the file is broken. `releases_prices` withholds no price that was not withheld
/// before.
Comparison compare_file(const ImportJob& job, const File& file, const std::string& charset,
                        bool releases_prices);

/// Compares only the records that were pushed. `confirms` is set if any of them was of use.
Comparison compare_push(const ImportJob& job, Delta& delta, bool& confirms);

Comparison compare_past_run(const ImportJob& job, RunId run);

}  // namespace pricefeed
