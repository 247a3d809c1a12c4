#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include <pugixml.hpp>

#include "read/parser.hpp"
#include "read/source_field.hpp"
#include "read/xml/unicode_xpath.hpp"
#include "read/xml/xml_names.hpp"

namespace pricefeed {

/// Has pugixml parse one record at a time, and picks the selected values from it.
class XmlValues {
 public:
  XmlValues(const Selection& selection, std::vector<std::string> variant_path);

  /// `names` is what the element's ancestors declare. Returns false when pugixml cannot read it.
  bool extract(std::string_view element, const XmlNames& names, Record& record);

  /// Looks in the element that was extracted last for variants that have a price.
  void seek_variants(const Selection& selection);

  /// How many variants the element has that was extracted last.
  std::size_t variant_count() const { return variants_.size(); }

  /// Returns how many bytes into the element that variant starts.
  std::size_t extract_variant(std::size_t number, Record& record);

  /// Visits the fields of the record that was extracted last. A variant has its product's fields too.
  void for_each_field(const Parser::VisitField& visit);
  std::vector<std::string> names() const { return finder_.names(); }

 private:
  struct Path {
    std::size_t source;
    pugi::xpath_query query;
    std::unique_ptr<UnicodeXPath> by_character;  ///< Takes the query's place where that would count bytes.
    std::string first_step;  ///< It finds nothing in a record without a child or attribute of this name.
                             ///< Empty if that is not known.
  };

  /// A child element of the record at hand.
  struct Child {
    pugi::xml_node node;
    std::string_view name;
    std::string_view text;  ///< Set when that is all that it has.
  };

  void take_by_name(pugi::xml_node root, Record& record);
  void take_by_path(pugi::xml_node root, Record& record);
  void take_values(pugi::xml_node root, Record& record);
  void find_variants(pugi::xml_node element, std::span<const std::string> path);
  std::string_view value_of(pugi::xml_node child);
  void visit_fields(pugi::xml_node element, const Parser::VisitField& visit);
  void visit_child(pugi::xml_node child, std::size_t prefix, const Parser::VisitField& visit);
  void list_children(pugi::xml_node element);
  std::string_view text_of(pugi::xml_node element);

  std::size_t source_count_;
  SourceFinder finder_;
  pugi::xpath_variable_set variables_;
  std::vector<Path> paths_;
  std::vector<bool> has_googles_;  ///< Per source: whether an element of Google's namespace gave it a value.
  pugi::xml_document document_;
  std::vector<std::string> variant_path_;
  std::vector<pugi::xml_node> variants_;
  std::string variant_holder_;   ///< The child of the record that they are, or are in.
  pugi::xml_node current_;       ///< The document's element, or one of its variants.
  std::vector<Child> children_;  ///< Of that one.
  std::vector<std::pair<std::string, std::string_view>> product_fields_;
  std::string field_path_;            ///< Down to the element whose fields are being visited.
  std::deque<std::string> composed_;  ///< Values that are not one piece of the document.
};

}  // namespace pricefeed
