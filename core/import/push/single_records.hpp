#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/json/json.hpp"
#include "import/stages/import.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

// Single records that other systems put in. What cannot be done as things stand is a RequestError, and an
// offer that cannot be read is a Refusal.

namespace pricefeed {

/// The shop or catalogue whose records that feed holds; null for a feed of free-form JSON. Throws for one
/// that takes no pushes.
ShopPointer push_target(Store& store, const Settings& settings, const std::string& feed);

struct RecordName {
  std::string feed;
  std::string id;
};

/// The name as the feed stores it: the id of an offer or a product is cleaned like all their text.
RecordName as_stored(Store& store, RecordName name);

struct PushResult {
  std::string_view status;  ///< "created", "updated", "unchanged" or "deleted".
  std::optional<std::int64_t> version{};
  bool is_current = true;  ///< False when it is back-dated.
  std::vector<Warning> warnings{};
};

PushResult upsert_record(Store& store, const Settings& settings, const RecordName& name, const Json& payload,
                         std::optional<Time> stamp, const ImportOptions& options);

struct Upsert {
  std::string id;
  const Json* payload = nullptr;
  std::optional<PushResult> result{};
};

/// Stores records of one feed in few commits, with the results that `upsert_record` would give. It leaves
/// those without a result that need a call of their own: the back-dated ones, and those with any fault. The
/// ids differ as they are stored.
void upsert_together(Store& store, const Settings& settings, const std::string& feed,
                     std::span<Upsert> upserts, std::optional<Time> stamp, const ImportOptions& options);

PushResult delete_record(Store& store, const Settings& settings, const RecordName& name,
                         const ImportOptions& options);

}  // namespace pricefeed
