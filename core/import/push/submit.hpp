#pragma once

#include <string>

#include "base/os/file.hpp"
#include "feed/mapping/entity.hpp"
#include "import/stages/import.hpp"
#include "settings/settings.hpp"
#include "store/store.hpp"

namespace pricefeed {

inline constexpr std::int64_t most_submitted_records = 5'000'000;

struct Submission {
  std::int64_t received = 0;
  std::int64_t accepted = 0;
  std::string fault{};  ///< Of the first record that was not accepted.
  Report report{};      ///< With reasons when a guard has refused them all.
};

/// The feed that the records go to: a shop's or the catalogue's, or else that of their entity type.
std::string feed_for(const EntityMapping& mapping);

/// The shop or catalogue that the records go to; null for entities. Throws a RequestError if it takes none.
ShopPointer submission_target(Store& store, const Settings& settings, const EntityMapping& mapping);

/// Stores the records of a JSON array up to the first that is wrong, in one commit. Throws a Refusal, and
/// stores nothing, when the text is no such array or its offers cannot be read; `submission` then tells how
/// far it got.
void submit(Store& store, const Settings& settings, const EntityMapping& mapping, const File& body,
            const ImportOptions& options, Submission& submission);

}  // namespace pricefeed
