#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <pugixml.hpp>

#include "read/reader.hpp"
#include "read/source.hpp"
#include "read/unicode_xpath.hpp"
#include "read/xml_names.hpp"

namespace pricefeed {

/// Has pugixml parse one record at a time, and picks the selected values from it.
class XmlValues {
 public:
  explicit XmlValues(const Selection& selection);

  /// `element` is well-formed, and `names` is what its ancestors declare.
  void extract(std::string_view element, const XmlNames& names, Record& record);

  /// Of the record that was extracted last.
  void for_each_field(const Reader::VisitField& visit);
  std::vector<std::string> names() const { return finder_.names(); }

 private:
  struct Path {
    std::size_t source;
    pugi::xpath_query query;
    std::unique_ptr<UnicodeXPath> by_character;  ///< Takes the query's place where that would count bytes.
  };

  void take_by_name(pugi::xml_node root, Record& record);
  void take_by_path(pugi::xml_node root, Record& record);
  void visit_fields(pugi::xml_node element, const std::string& prefix, const Reader::VisitField& visit);
  std::string_view text_of(pugi::xml_node element);

  std::size_t source_count_;
  SourceFinder finder_;
  pugi::xpath_variable_set variables_;
  std::vector<Path> paths_;
  std::vector<bool> has_googles_;  ///< Per source: whether an element of Google's namespace gave it a value.
  pugi::xml_document document_;
  std::deque<std::string> composed_;  ///< Values that are not one piece of the document.
};

}  // namespace pricefeed
