#pragma once

#include <algorithm>

#include <fmt/format.h>

#include "feed/read/reader.hpp"

namespace pricefeed {

inline IdAndPriceNames plain_essentials(std::span<const std::string> names, Format /*format*/) {
  return {std::ranges::count(names, "id") > 0, std::ranges::count(names, "price") > 0};
}

/// Each record as "line:id=price", and then the code and line of the fault that ends the feed, if one does.
inline std::vector<std::string> records_in(std::string_view bytes) {
  const File file = File::in_memory(bytes);
  const Selection selection{.sources = {"id", "price"}, .price_sources = {1}};
  std::vector<std::string> records;
  try {
    const FeedText text(file, "", "");
    const Layout layout = detect_layout(text, {}, plain_essentials);
    for (Reader reader(text, layout, selection); const Record* record = reader.next();) {
      records.push_back(fmt::format("{}:{}={}", record->line, fmt::join(record->values[0], "|"),
                                    fmt::join(record->values[1], "|")));
    }
  } catch (const Refusal& broken) {
    records.push_back(fmt::format("{} at {}", name_of(broken.reason.code), broken.reason.place.line));
  }
  return records;
}

using Lines = std::vector<std::string>;

/// So many lines that what follows them is neither in the sample that finds the layout, nor in the first
/// chunk.
inline constexpr int many = 20'000;

inline std::string repeated(std::string_view line) {
  std::string text;
  for (int count = 0; count < many; ++count) {
    text += line;
  }
  return text;
}

inline Lines after_many(const Lines& records) {
  return {records.begin() + std::min<std::ptrdiff_t>(many, std::ssize(records)), records.end()};
}

}  // namespace pricefeed
