#include "read/splitter.hpp"

#include "read/formats.hpp"

namespace pricefeed {

std::unique_ptr<Splitter> Splitter::open(const FeedText& text, const Layout& layout, Hash seed) {
  switch (layout.format) {
    case Format::csv: return open_csv_splitter(text, layout, seed);
    case Format::xml: return open_xml_splitter(text, layout, seed);
    default: return open_json_splitter(text, layout, seed);
  }
}

bool Splitter::next(Chunk& chunk) {
  chunk.text.clear();
  chunk.records.clear();
  try {
    if (!fault_) {
      fill(chunk);
    }
  } catch (const Refusal&) {
    fault_ = std::current_exception();
  }
  if (fault_ && chunk.records.empty()) {
    std::rethrow_exception(fault_);
  }
  return !chunk.records.empty();
}

}  // namespace pricefeed
