#pragma once

#include "publish/sinks/sink.hpp"
#include "publish/sinks/site_database.hpp"

namespace pricefeed {

/// Keeps a database of the site's own current. The cursor that counts is the one in that database.
std::unique_ptr<Sink> make_database_sink(const SinkOptions& options, HasShop has_shop, Connect connect);

}  // namespace pricefeed
