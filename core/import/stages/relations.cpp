#include "import/stages/relations.hpp"

#include <system_error>

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "feed/unpack/feed_file.hpp"
#include "feed/unpack/unpack.hpp"
#include "model/offer_columns.hpp"

namespace pricefeed {
namespace {

[[noreturn]] void refuse(const std::string& name, std::string_view why) {
  throw Refusal(Code::relation_unusable,
                fmt::format("The relation {} cannot be used. {}", printable(name), why));
}

Table from_file(const std::string& name, const Relation& relation) {
  try {
    return read_relation_file(open_unpacked(relation.file), relation);
  } catch (const Refusal& broken) {
    refuse(name, fmt::format("{}: {}", relation.file.string(), broken.reason.what));
  } catch (const std::system_error& error) {
    refuse(name, fmt::format("{}: {}.", relation.file.string(), error.code().message()));
  }
}

Table from_stored_feed(Store& store, const std::string& name, const Relation& relation) {
  const auto feed = store.feeds().find(relation.feed);
  if (!feed || (!feed->accepted && !feed->is_free)) {
    refuse(name, fmt::format("The feed {} has not been imported.", printable(relation.feed)));
  }
  for (const std::string& column : {relation.key, relation.value}) {
    if (!is_offer_column(column)) {
      refuse(name, fmt::format("A stored record has no field {}; its fields are those of an export.",
                               printable(column)));
    }
  }
  Table table;
  Version version;
  store.records().for_each_head(feed->key, [&](const Head& head) {
    if (head.digest && store.records().load(head.version, version)) {
      const std::vector<std::string> values = column_values(version.offer, relation.value);
      for (const std::string& key : column_values(version.offer, relation.key)) {
        table.add(key, values.empty() ? "" : values.front());
      }
    }
  });
  return table;
}

}  // namespace

Hash relations_stamp(Store& store, const Mapping& mapping) {
  Hash stamp = 0;
  for (const auto& [name, relation] : mapping.relations) {
    if (!relation.feed.empty()) {
      stamp = hash_of(std::to_string(store.records().last_position(relation.feed)), stamp);
    } else if (std::error_code absent; std::filesystem::is_regular_file(relation.file, absent)) {
      // With its time, so that an import which read it half rewritten does not stand.
      stamp ^= static_cast<Hash>(std::filesystem::last_write_time(relation.file).time_since_epoch().count());
      pour(File::open(relation.file), [&](std::string_view bytes) { stamp = hash_of(bytes, stamp); });
    }
  }
  return stamp;
}

std::map<std::string, Table> load_relations(Store& store, const Plan& plan, const FeedContent* feed) {
  std::map<std::string, Table> tables;
  for (const auto& [name, relation] : plan.relations) {
    if (!relation->feed.empty()) {
      tables[name] = from_stored_feed(store, name, *relation);
    } else if (!relation->file.empty()) {
      tables[name] = from_file(name, *relation);
    } else {
      tables[name] = feed != nullptr ? read_relation_in_feed(*feed, *relation)
                                     : (refuse(name, "An export has no feed to find it in."), Table());
    }
  }
  return tables;
}

}  // namespace pricefeed
