#pragma once

#include <map>
#include <string>

#include "settings/option.hpp"
#include "settings/sink_options.hpp"

namespace pricefeed {

Options sink_options(SinkOptions& sink);

/// The tables `[sinks.NAME]`.
Binding sink_tables(std::map<std::string, SinkOptions>& sinks);

}  // namespace pricefeed
