#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include <pugixml.hpp>

#include "read/reader.hpp"
#include "read/xml_names.hpp"

namespace pricefeed {

/// Has pugixml parse one record at a time, and picks the selected values from it.
class XmlValues {
 public:
  explicit XmlValues(const Selection& selection);

  /// `element` is well-formed, and `names` is what its ancestors declare.
  void extract(std::string_view element, const XmlNames& names, Record& record);

 private:
  struct Path {
    std::size_t source;
    pugi::xpath_query query;
  };

  void take_by_name(pugi::xml_node root, Record& record);
  void take_by_path(pugi::xml_node root, Record& record);
  const std::vector<std::size_t>& sources_named(std::string_view name);
  std::string_view text_of(pugi::xml_node element);

  std::vector<std::string> keys_;  ///< Per source; empty for an XPath.
  std::map<std::string, std::vector<std::size_t>, std::less<>> sources_by_name_;
  pugi::xpath_variable_set variables_;
  std::vector<Path> paths_;
  pugi::xml_document document_;
  std::deque<std::string> composed_;  ///< Values that are not one piece of the document.
};

}  // namespace pricefeed
