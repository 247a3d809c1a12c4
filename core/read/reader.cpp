#include "read/reader.hpp"

namespace pricefeed {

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

}  // namespace pricefeed
