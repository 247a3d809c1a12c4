#include "read/reader.hpp"

#include "read/csv_reader.hpp"
#include "read/json_reader.hpp"
#include "read/xml_reader.hpp"

namespace pricefeed {

std::unique_ptr<Reader> open_reader(const FeedText& text, const Layout& layout, const Selection& selection) {
  if (layout.format == Format::json) {
    return open_json_reader(text, layout, selection);
  }
  return layout.format == Format::csv ? open_csv_reader(text, layout, selection)
                                      : open_xml_reader(text, layout, selection);
}

}  // namespace pricefeed
