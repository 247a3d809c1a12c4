#include "import/change.hpp"

#include <algorithm>

namespace pricefeed {

void sort_by_id(LargeArray<Change>& changes, const HeadTable& heads) {
  std::string_view shared = changes.empty() ? "" : heads.id(changes[0].slot);
  for (const Change& change : changes) {
    shared = {shared.begin(), std::ranges::mismatch(shared, heads.id(change.slot)).in1};
  }
  for (Change& change : changes) {
    const std::string_view rest = heads.id(change.slot).substr(shared.size());
    for (std::size_t at = 0; at < sizeof change.sort_key; ++at) {
      change.sort_key = change.sort_key << 8 | (at < rest.size() ? static_cast<unsigned char>(rest[at]) : 0U);
    }
  }
  std::ranges::sort(changes, [&](const Change& one, const Change& other) {
    return one.sort_key != other.sort_key ? one.sort_key < other.sort_key
                                          : heads.id(one.slot) < heads.id(other.slot);
  });
}

}  // namespace pricefeed
