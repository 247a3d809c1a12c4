#pragma once

#include <optional>
#include <string>
#include <vector>

#include "operate/inspect/history.hpp"
#include "operate/inspect/source_records.hpp"
#include "operate/inspect/status.hpp"

namespace pricefeed {

/// One fact about why an offer is as it is.
struct Finding {
  std::string code;  ///< Stable: "online", "blocked", "filtered", ...
  std::string message;
  std::string command{};  ///< What would change it, without the program's name.
};

struct Explanation {
  std::string id;
  bool online = false;
  std::vector<Finding> findings{};      ///< The one that decides comes first.
  std::optional<PastVersion> stored{};  ///< Its last version that was no removal.
  std::optional<Head> head{};
  std::string match{};  ///< In words.
  std::optional<SourceRecord> record{};
  std::string record_file{};  ///< Which file that is from: "accepted", "rolled-back", "held" or "rejected".
  std::vector<Override> overrides{};

  bool is_unknown() const { return !stored && !record; }
};

/// A shop is not told who stepped in or why, nor of the site's commands and files.
enum class Asker : std::uint8_t { site, shop };

struct Question {
  std::string shop;
  std::string id_or_gtin;
  std::string title{};  ///< It tells apart the records that have no id.
  Asker asker = Asker::site;
  bool reads_files = true;  ///< Without the kept files the answer is quick, and lacks what only they tell.
};

/// Explains each offer that has this id or GTIN, in the store or in the kept files. The list is never empty.
std::vector<Explanation> explain(Store& store, const Settings& settings, const Question& question, Time now);

}  // namespace pricefeed
