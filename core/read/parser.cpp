#include "read/parser.hpp"

#include "read/csv/csv_parser.hpp"
#include "read/json/json_parser.hpp"
#include "read/xml/xml_parser.hpp"

namespace pricefeed {

std::unique_ptr<Parser> Parser::open(const FeedText& text, const Layout& layout, const Selection& selection) {
  switch (layout.format) {
    case Format::csv: return open_csv_parser(text, layout, selection);
    case Format::xml: return open_xml_parser(text, layout, selection);
    default: return open_json_parser(text, layout, selection);
  }
}

}  // namespace pricefeed
