#include <fmt/core.h>

#include "read/xml/xml_scanner.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace pricefeed {
namespace {

/// expat stops where a reference turns out to have no ';', which is some way after its '&'.
bool point_at_bare_ampersand(FeedText::Surroundings& spot) {
  const std::size_t stop = spot.before.find_last_of("&;<> \t\"'");
  if (stop == std::string::npos || spot.before[stop] != '&') {
    return false;
  }
  spot.place.column -= place_in(spot.before.substr(stop), 0, std::string::npos).column - 1;
  return true;
}

std::string diagnose(XML_Error error, FeedText::Surroundings& spot) {
  switch (error) {
    case XML_ERROR_INVALID_TOKEN:
      if (point_at_bare_ampersand(spot)) {
        return "has a bare \"&\". Write it as \"&amp;\", or put the text in <![CDATA[...]]>";
      }
      if (!spot.after.empty() && spot.after[0] >= 0 && spot.after[0] < ' ' && spot.after[0] != '\t') {
        return fmt::format("has the control character 0x{:02X}, which XML does not allow. Remove it",
                           spot.after[0]);
      }
      return "has a character that XML does not allow there. Write \"<\" in text as \"&lt;\", and quote "
             "attributes";
    case XML_ERROR_UNDEFINED_ENTITY:
      return fmt::format(
          "has the entity {}; that XML does not know. Write the character itself, or its \"&\" as \"&amp;\"",
          printable(spot.after.substr(0, spot.after.find(';')), 30));
    case XML_ERROR_BAD_CHAR_REF: return "refers to a character that XML does not allow. Remove the reference";
    case XML_ERROR_TAG_MISMATCH:
      return "closes another element than the one that is open. Close each element, and put HTML in "
             "<![CDATA[...]]>";
    case XML_ERROR_JUNK_AFTER_DOC_ELEMENT:
      return "has text after the end of the document. Put all records in one root element, and print nothing "
             "after it";
    case XML_ERROR_NO_ELEMENTS:
    case XML_ERROR_UNCLOSED_TOKEN:
    case XML_ERROR_UNCLOSED_CDATA_SECTION:
    case XML_ERROR_PARTIAL_CHAR:
      return "is where the file ends, with elements still open. It seems to be cut off: check that the "
             "export runs to its end";
    default:
      return fmt::format("is not well-formed XML: {}. Mend the export at this place", XML_ErrorString(error));
  }
}

}  // namespace

void refuse_xml(const FeedText& text, XML_Error error, std::int64_t offset) {
  auto spot = text.around(offset);
  if (error == XML_ERROR_INVALID_TOKEN && !spot.after.empty() && first_character(spot.after).code < 0) {
    text.refuse_encoding(spot.place);
  }
  const std::string diagnosis = diagnose(error, spot);
  throw Refusal(Code::xml_malformed,
                fmt::format("Line {}, column {} {}.", spot.place.line, spot.place.column, diagnosis),
                spot.place);
}

}  // namespace pricefeed
