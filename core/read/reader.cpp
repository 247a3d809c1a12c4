#include "read/reader.hpp"

#include "read/formats.hpp"

namespace pricefeed {

std::unique_ptr<Parser> Parser::open(const FeedText& text, const Layout& layout, const Selection& selection) {
  switch (layout.format) {
    case Format::csv: return open_csv_parser(text, layout, selection);
    case Format::xml: return open_xml_parser(text, layout, selection);
    default: return open_json_parser(text, layout, selection);
  }
}

const Record* Reader::next() {
  while (next_record_ == records_) {
    if (next_raw_ == chunk_.records.size()) {
      next_raw_ = 0;
      if (!splitter_->next(chunk_)) {
        return nullptr;
      }
    }
    records_ = parser_->parse(chunk_, chunk_.records[next_raw_++]);
    next_record_ = 0;
  }
  return &parser_->record(next_record_++);
}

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
