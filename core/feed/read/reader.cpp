#include "feed/read/reader.hpp"

#include "feed/read/formats.hpp"

namespace pricefeed {

std::unique_ptr<Parser> Parser::open(const FeedText& text, const Layout& layout, const Selection& selection) {
  switch (layout.format) {
    case Format::csv: return open_csv_parser(text, layout, selection);
    case Format::xml: return open_xml_parser(text, layout, selection);
    default: return open_json_parser(text, layout, selection);
  }
}

const Record* Reader::next(const std::function<bool(Hash)>& is_known) {
  while (next_record_ == records_) {
    if (next_raw_ == chunk_.records.size()) {
      next_raw_ = 0;
      if (!splitter_->next(chunk_)) {
        return nullptr;
      }
    }
    const RawRecord& raw = chunk_.records[next_raw_++];
    records_ = is_known && is_known(chunk_.hash_of(raw)) ? 0 : parser_->parse(chunk_, raw);
    next_record_ = 0;
  }
  return &parser_->record(next_record_++);
}

std::unique_ptr<Splitter> Splitter::open(const FeedText& text, const Layout& layout) {
  switch (layout.format) {
    case Format::csv: return open_csv_splitter(text, layout);
    case Format::xml: return open_xml_splitter(text, layout);
    default: return open_json_splitter(text, layout);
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
  chunk.text.append(Chunk::padding, ' ');
  return !chunk.records.empty();
}

}  // namespace pricefeed
