#pragma once

#include <variant>

#include "fetch/download.hpp"
#include "import/delta.hpp"
#include "store/store.hpp"

namespace pricefeed {

/// Where an import's records come from. prepare.cpp has a function for each.
namespace source {

/// The shop's `url`.
struct Url {};

/// A file that the caller has fetched.
struct Fetched {
  Download download;
};

/// The kept file that this verdict is about.
struct Kept {
  Verdict verdict;
};

/// An empty file, which takes all the shop's offers offline.
struct Nothing {};

/// Records that a sender has pushed. This is the only delta.
struct Push {
  Delta* delta;
};

/// The offers as they were after an earlier run, whose versions are all kept.
struct PastRun {
  RunId run;
};

}  // namespace source

/// An operator's word that an import is to pass.
struct Approval {
  Action action = Action::approve;
  std::string detail{};
  std::vector<Reason> waived = every_reason();
};

struct ImportRequest {
  std::variant<source::Url, source::Fetched, source::Kept, source::Nothing, source::Push, source::PastRun>
      source{};
  std::optional<Approval> approval{};

  /// The lock on the feed's changes, if the caller has taken it to look at the feed first.
  std::optional<FeedLock> lock{};

  Extent extent() const {
    return std::holds_alternative<source::Push>(source) ? Extent::delta : Extent::whole;
  }
};

}  // namespace pricefeed
