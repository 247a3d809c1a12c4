#pragma once

#include <deque>
#include <map>
#include <string>

#include <libxml/xpath.h>
#include <pugixml.hpp>

#include "base/os/c_library.hpp"

namespace pricefeed {

/// An XPath that works on characters. pugixml's `substring`, `string-length` and `translate` work on bytes,
/// and so would cut "Crème" inside its è. libxml2 evaluates these on a copy of the record.
class UnicodeXPath {
 public:
  static bool is_needed_for(const std::string& xpath);

  /// pugixml has accepted `xpath`. `country` is the value of `$country`.
  UnicodeXPath(const std::string& xpath, const std::string& country);

  std::string text_in(pugi::xml_node record);
  pugi::xpath_node_set nodes_in(pugi::xml_node record);

 private:
  using Result = Handle<xmlXPathObject, xmlXPathFreeObject>;

  Result evaluate(pugi::xml_node record);
  void copy_into(xmlNode* copy, pugi::xml_node original);
  void adopt_name(xmlNode* copy, std::string_view name);

  std::string xpath_;
  Handle<xmlXPathContext, xmlXPathFreeContext> context_;
  Handle<xmlXPathCompExpr, xmlXPathFreeCompExpr> compiled_;
  std::map<std::string, Handle<xmlNs, xmlFreeNs>> namespaces_;  ///< By prefix.
  Handle<xmlDoc, xmlFreeDoc> document_;
  std::deque<pugi::xpath_node> originals_;  ///< Each node of the copy points at its own.
};

}  // namespace pricefeed
