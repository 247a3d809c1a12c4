#include "store/head_updater.hpp"

#include <algorithm>

#include "store/sqlite/database.hpp"

namespace pricefeed {

// To assign an indexed column rewrites its entry in the index even when it stays the same, which it nearly
// always does. So a head's match and keys are compared first. A removed head keeps them.

void HeadUpdater::update(const Head& head) {
  // SQLite keeps a copy of each page that one statement changes.
  constexpr std::size_t most_per_pass = 4096;
  if (!is_dense_) {
    write_one(head);
  } else if (waiting_.push_back({head}); waiting_.size() == most_per_pass) {
    flush();
  }
}

void HeadUpdater::flush() {
  if (waiting_.empty()) {
    return;
  }
  write_in_one_pass();
  for (const auto& [head, is_written] : waiting_) {
    if (!is_written) {
      write_one(head);
    }
  }
  waiting_.clear();
}

void HeadUpdater::write_one(const Head& head) {
  const auto update = [&](const char* sql) {
    return database_.execute(sql, feed_, head.id, head.version, head.digest, head.source_hash,
                             head.lingers_until, head.withheld, head.match.kind, head.match.product,
                             head.keys.part, head.keys.gtin, head.stored_gtin_digits());
  };
#define SET_VERSION \
  "UPDATE heads SET version = ?3, digest = ?4, source_hash = ?5, lingers_until = ?6, withheld = ?7"
#define MATCH_AND_KEYS "(match_kind, product_id, part_key, gtin_key, gtin_digits)"
#define OF_HEAD " WHERE feed = ?1 AND id = ?2"
  if (update(SET_VERSION OF_HEAD " AND (?4 IS NULL OR " MATCH_AND_KEYS " IS (?8, ?9, ?10, ?11, ?12))") == 0) {
    before_rematch_(head.id);
    update(SET_VERSION ", " MATCH_AND_KEYS " = (?8, ?9, ?10, ?11, ?12)" OF_HEAD);
  }
}

/// Walks the stretch of heads with one statement, which takes half the time of a statement for each. It
/// writes only the plain ones: those that keep their match and their keys, and neither linger nor are
/// withheld.
void HeadUpdater::write_in_one_pass() {
  enum class Question : std::uint8_t { is_wanted = 0, version = 1, digest = 2, source_hash = 3 };
  auto next = waiting_.begin();
  const auto answer = [&](sqlite3_value** arguments) -> std::optional<std::int64_t> {
    Question question{};
    Head stored;
    Rows::read_all(arguments, std::tie(question, stored.id));
    if (next->head.id != stored.id && (++next == waiting_.end() || next->head.id != stored.id)) {
      next = std::min(
          std::ranges::lower_bound(waiting_, stored.id, {}, [](const Waiting& one) { return one.head.id; }),
          waiting_.end() - 1);
    }
    const Head& head = next->head;
    switch (question) {
      case Question::version: return head.version;
      case Question::digest: return head.digest;
      case Question::source_hash: return head.source_hash;
      case Question::is_wanted: break;
    }
    Rows::read_all(arguments + 2, std::tie(stored.match.kind, stored.match.product, stored.keys.part,
                                           stored.keys.gtin, stored.gtin_digits));
    const bool keeps_match = !head.digest || std::tie(head.match, head.keys, head.gtin_digits) ==
                                                 std::tie(stored.match, stored.keys, stored.gtin_digits);
    return head.id == stored.id && keeps_match && !head.lingers_until && !head.withheld &&
           (next->is_written = true);
  };
  database_.execute_with({answer}, R"(
    UPDATE heads SET version = emit(?4, 1, id), digest = emit(?4, 2, id), source_hash = emit(?4, 3, id)
    WHERE feed = ?1 AND id BETWEEN ?2 AND ?3 AND lingers_until IS NULL AND NOT withheld
      AND emit(?4, 0, id, match_kind, product_id, part_key, gtin_key, gtin_digits))",
                         feed_, waiting_.front().head.id, waiting_.back().head.id);
}

}  // namespace pricefeed
