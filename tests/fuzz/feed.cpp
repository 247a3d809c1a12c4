// Any bytes as a feed: CSV splitting, and finding the records of XML and JSON without parsing them.

#include <algorithm>
#include <map>

#include "fuzz.hpp"
#include "read/reader.hpp"

namespace pricefeed::fuzz {
namespace {

Essentials plain_names(std::span<const std::string> names, Format /*format*/) {
  return {std::ranges::count(names, "id") > 0, std::ranges::count(names, "price") > 0};
}

struct Pass {
  std::vector<std::pair<Hash, std::int64_t>> records;
  bool is_whole = false;
};

using ValuesByHash = std::map<Hash, std::string>;

void check_values(const Record& record, ValuesByHash& known) {
  std::string all;
  for (const auto& of_source : record.values) {
    for (const std::string_view value : of_source) {
      require(find_invalid_utf8(value) == std::string::npos, "values are UTF-8");
      all.append(value).push_back('\xFE');
    }
    all.push_back('\xFF');
  }
  require(known.try_emplace(record.hash, all).first->second == all, "a hash stands for its values");
}

/// Parses every `step`th record, and passes over the others if they are known, as an import does.
Pass read(const FeedText& text, const Layout& layout, std::size_t step, ValuesByHash& known) {
  Pass pass;
  const Selection selection{{"id", "price", "title"}};
  try {
    const auto reader = open_reader(text, layout, selection);
    while (const Record* record = reader->next([&](Hash hash, std::int64_t line) {
      const bool is_passed_over = known.contains(hash) && pass.records.size() % step != 0;
      if (is_passed_over) {
        pass.records.emplace_back(hash, line);
      }
      return is_passed_over;
    })) {
      pass.records.emplace_back(record->hash, record->line);
      check_values(*record, known);
    }
    pass.is_whole = true;
  } catch (const Refusal&) {
    pass.is_whole = false;
  }
  return pass;
}

void check(std::string_view bytes) {
  const File file = File::in_memory(bytes);
  try {
    const FeedText text(file, "", "");
    const Layout layout = detect_layout(text, {}, plain_names);
    ValuesByHash known;
    if (const Pass all = read(text, layout, 1, known); all.is_whole) {
      const Pass some = read(text, layout, 2, known);
      require(some.is_whole && some.records == all.records,
              "passing over records changes none of the others");
    }
  } catch (const Refusal& refusal) {
    require(!refusal.reason.message.empty(), "a refusal says why");
  }
}

}  // namespace
}  // namespace pricefeed::fuzz

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  pricefeed::fuzz::check(pricefeed::fuzz::text_of(data, size));
  return 0;
}
