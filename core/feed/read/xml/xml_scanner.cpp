#include "feed/read/xml/xml_scanner.hpp"

#include <new>

#include <fmt/core.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"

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

/// Puts expat's error at `offset` into words that say how to mend it.
[[noreturn]] void refuse_xml(const FeedText& text, XML_Error error, std::int64_t offset) {
  auto spot = text.around(offset);
  if (error == XML_ERROR_INVALID_TOKEN && !spot.after.empty() && first_character(spot.after).code < 0) {
    text.refuse_encoding(spot.place);
  }
  const std::string diagnosis = diagnose(error, spot);
  throw Refusal(Code::xml_malformed,
                fmt::format("Line {}, column {} {}.", spot.place.line, spot.place.column, diagnosis),
                spot.place);
}

}  // namespace

template <auto method, class... Arguments>
void XmlScanner::call(void* self, Arguments... arguments) {
  auto& scanner = *static_cast<XmlScanner*>(self);
  if (!scanner.guard_.run([&] { std::invoke(method, scanner, arguments...); })) {
    XML_StopParser(scanner.parser_.get(), XML_FALSE);
  }
}

// The text has been converted already, so the encoding given here overrides what the declaration says.
XmlScanner::XmlScanner(const FeedText& text, Listener& listener)
    : text_(text), listener_(listener), parser_(XML_ParserCreate("UTF-8")) {
  if (!parser_) {
    throw std::bad_alloc();
  }
  constexpr auto on_doctype = [](XmlScanner& self, auto /*name*/, const char* dtd, auto...) {
    self.has_dtd_ = dtd != nullptr;
  };
  constexpr auto on_entity_declaration = [](XmlScanner& self, auto...) {
    const Place place = self.text_.around(self.event_offset()).place;
    throw Refusal::with_fix(Code::xml_entities, "Line {} declares an entity.", place.line).at(place);
  };
  constexpr auto on_unknown_entity = [](XmlScanner& self, auto...) {
    refuse_xml(self.text_, XML_ERROR_UNDEFINED_ENTITY, self.event_offset());
  };
  XML_SetUserData(parser_.get(), this);
  XML_SetElementHandler(parser_.get(), call<&XmlScanner::open>, call<&XmlScanner::close>);
  XML_SetStartDoctypeDeclHandler(parser_.get(), call<on_doctype>);
  XML_SetEntityDeclHandler(parser_.get(), call<on_entity_declaration>);
  XML_SetSkippedEntityHandler(parser_.get(), call<on_unknown_entity>);
}

void XmlScanner::scan(std::string_view bytes) {
  if (position_ == skipped_) {
    // Scripts often print a blank line before the declaration, where expat allows nothing.
    const std::size_t blank = std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size());
    skip(blank);
    bytes.remove_prefix(blank);
  }
  parse(bytes, false);
  position_ += std::ssize(bytes);
  text_.check_record_size(last_tag_end_, position_);
}

void XmlScanner::pretend_ancestors(std::size_t count, bool has_dtd) {
  std::string start = has_dtd ? "<!DOCTYPE a SYSTEM 'a'>" : "";
  while (count-- > 0) {
    start += "<a>";
  }
  parse(start, false);
  skipped_ = -std::ssize(start);
}

void XmlScanner::check_element(std::string_view element, std::int64_t offset) {
  const std::size_t depth = depth_;
  skip(static_cast<std::size_t>(offset - position_));
  scan(element);
  if (depth_ != depth || !is_at_tag_end()) {
    finish();
  }
}

void XmlScanner::skip(std::size_t size) {
  skipped_ += static_cast<std::int64_t>(size);
  position_ += static_cast<std::int64_t>(size);
  last_tag_end_ = position_;
}

void XmlScanner::parse(std::string_view bytes, bool last) {
  const auto status = XML_Parse(parser_.get(), bytes.data(), static_cast<int>(bytes.size()), last ? 1 : 0);
  guard_.rethrow();
  if (status != XML_STATUS_OK) {
    refuse_xml(text_, XML_GetErrorCode(parser_.get()), event_offset());
  }
}

std::int64_t XmlScanner::event_offset() const {
  return XML_GetCurrentByteIndex(parser_.get()) + skipped_;
}

void XmlScanner::open(const char* name, const char** attributes) {
  const std::int64_t begin = event_offset();
  text_.check_depth(++depth_, begin);
  last_tag_end_ = begin + XML_GetCurrentByteCount(parser_.get());
  const auto count = static_cast<std::size_t>(XML_GetSpecifiedAttributeCount(parser_.get()));
  const std::string_view element = name;
  text_.check_name(element, begin);
  for (std::size_t at = 0; at < count; at += 2) {
    text_.check_name(attributes[at], begin);
  }
  listener_.on_open(element, {attributes, count}, depth_, begin);
}

void XmlScanner::close(const char* /*name*/) {
  last_tag_end_ = event_offset() + XML_GetCurrentByteCount(parser_.get());
  listener_.on_close(depth_--, last_tag_end_);
}

}  // namespace pricefeed
