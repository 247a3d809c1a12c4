#pragma once

#include "feed/mapping/tables.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Changes when a file or stored feed that the mapping's relations name does. It is cheap, for a shortcut to
/// rest on.
Hash relations_stamp(Store& store, const Mapping& mapping);

/// The relations that the plan uses. `feed` is the text that lists in the feed itself are read from. Throws a
/// Refusal.
std::map<std::string, Table> load_relations(Store& store, const Plan& plan, const FeedContent* feed);

}  // namespace pricefeed
