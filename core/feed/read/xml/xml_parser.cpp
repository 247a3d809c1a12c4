#include <algorithm>
#include <array>
#include <deque>
#include <optional>
#include <stdexcept>

#include <fmt/core.h>
#include <pugixml.hpp>
#include <strings.h>

#include "base/text/text.hpp"
#include "base/text/wording.hpp"
#include "feed/read/formats.hpp"
#include "feed/read/shipping_text.hpp"
#include "feed/read/source_field.hpp"
#include "feed/read/variants.hpp"
#include "feed/read/xml/plain_xml.hpp"
#include "feed/read/xml/unicode_xpath.hpp"
#include "feed/read/xml/xml_scanner.hpp"

namespace pricefeed {
namespace {

bool is_text(pugi::xml_node node) {
  return node.type() == pugi::node_pcdata || node.type() == pugi::node_cdata;
}

bool has_own_text(pugi::xml_node element) {
  return !element.find_child([](auto node) { return is_text(node) && !trim(node.value()).empty(); }).empty();
}

std::vector<std::string> names_only(std::vector<std::string> sources) {
  std::ranges::replace_if(sources, is_xpath, "");
  return sources;
}

/// Parts of a structure, and digits on either side of a tag, are kept apart by a line break: neither
/// `<net>100</net><gross>121</gross>` nor `12<sup>50</sup>` may become one number.
void append_text(std::string& text, pugi::xml_node element) {
  const bool is_structure = !has_own_text(element);
  const std::size_t start = text.size();
  bool after_element = false;
  for (const pugi::xml_node child : element.children()) {
    const std::size_t piece = text.size();
    append_text(text.append(child.value()), child);
    const bool at_tag = std::exchange(after_element, !is_text(child)) || after_element;
    if (is_structure && trim(std::string_view(text).substr(piece)).empty()) {
      text.resize(piece);
    } else if (at_tag && piece > start &&
               (is_structure || (is_digit(text[piece - 1]) && is_digit(text[piece])))) {
      text.insert(piece, 1, '\n');
    }
  }
}

/// The `name` in `<attribute><name>active</name><value>0</value></attribute>`; empty in any other element.
pugi::xml_node label_of_pair(pugi::xml_node element) {
  const auto is_part = [](pugi::xml_node node) { return !is_text(node); };
  const pugi::xml_node label = element.find_child([](auto node) { return is_label_name(node.name()); });
  const std::string_view text = label.child_value();
  const bool is_pair = !text.empty() && text.size() <= longest_label &&
                       text.find('\'') == std::string_view::npos && !element.child("value").empty() &&
                       std::count_if(element.begin(), element.end(), is_part) == 2;
  return is_pair ? label : pugi::xml_node();
}

bool is_label(pugi::xml_attribute attribute) {
  const std::string_view label = attribute.value();
  return std::string_view(attribute.name()) == "name" && label.size() <= max_name_size &&
         label.find('\'') == std::string_view::npos;
}

void rename_google_elements(pugi::xml_node element, XmlNames names) {
  for (const pugi::xml_attribute attribute : element.attributes()) {
    names.notice(attribute.name(), attribute.value());
  }
  if (const auto name = names.renamed(element.name())) {
    element.set_name(name->c_str());
  }
  for (const pugi::xml_node child : element.children()) {
    rename_google_elements(child, names);
  }
}

pugi::xpath_query compile(const std::string& source, pugi::xpath_variable_set& variables) {
  std::string fault = "it reaches outside the record";
  try {
    if (!source.starts_with('/') && !source.starts_with("..")) {
      return pugi::xpath_query(source.c_str(), &variables);
    }
  } catch (const pugi::xpath_exception& error) {
    fault = ascii_lower(error.what());
  }
  throw Refusal::with_fix(Code::xpath_invalid, "\"{}\" cannot serve as an XPath: {}.", printable(source),
                          fault);
}

/// Has pugixml parse one record at a time, and picks the selected values from it. expat checks each record
/// that is not plain, because pugixml accepts much that is not well-formed.
class XmlParser final : public Parser, XmlScanner::Listener {
 public:
  XmlParser(const FeedText& text, const Layout& layout, const Selection& selection);

  std::size_t parse(const Chunk& chunk, const RawRecord& raw) override;
  const Record& record(std::size_t number) override;
  void for_each_field(const VisitField& visit) override;
  std::vector<std::string> names() const override { return finder_.names(); }

 private:
  struct Path {
    std::size_t source;
    pugi::xpath_query query;
    std::unique_ptr<UnicodeXPath> by_character;  ///< Takes the query's place where that would count bytes.
    /// The query finds nothing in a record without a child or attribute of this name. Empty if unknown.
    std::string first_step;
  };

  /// A child element of the record at hand.
  struct Child {
    pugi::xml_node node;
    std::string_view name;
    std::string_view text;  ///< Set when that is all that it has.
  };

  void check_with_expat(const ChunkContext& context, std::int64_t offset);
  void seek_variants();
  void take_by_name(pugi::xml_node root, Record& record);
  void take_by_path(pugi::xml_node root, Record& record);
  void take_values(pugi::xml_node root, Record& record);
  void find_variants(pugi::xml_node element, std::span<const std::string> path);
  std::string_view value_of(pugi::xml_node child);
  void visit_fields(pugi::xml_node element, const VisitField& visit);
  void visit_child(pugi::xml_node child, std::size_t prefix, const VisitField& visit);
  void list_children(pugi::xml_node element);
  std::string_view text_of(pugi::xml_node element);

  const FeedText& text_;
  const Layout& layout_;
  const Selection& selection_;
  std::optional<XmlScanner> checker_;
  Hash checked_seed_ = 0;
  SourceFinder finder_;
  pugi::xpath_variable_set variables_;
  std::vector<Path> paths_;
  std::vector<bool> has_googles_;  ///< Per source: whether an element of Google's namespace gave it a value.

  // The record at hand.
  std::string_view bytes_;
  std::size_t counted_to_ = 0;  ///< The bytes whose line feeds are in the variant's line.
  Record record_;
  Record variant_;
  pugi::xml_document document_;
  std::vector<pugi::xml_node> variants_;
  std::string variant_holder_;   ///< The child of the record that they are, or are in.
  pugi::xml_node current_;       ///< The document's element, or one of its variants.
  std::vector<Child> children_;  ///< Of that one.
  std::vector<std::pair<std::string, std::string_view>> product_fields_;
  std::string field_path_;            ///< Down to the element whose fields are being visited.
  std::deque<std::string> composed_;  ///< Values that are not one piece of the document.
};

XmlParser::XmlParser(const FeedText& text, const Layout& layout, const Selection& selection)
    : text_(text),
      layout_(layout),
      selection_(selection),
      finder_(names_only(selection.sources), selection.country, selection.ignored) {
  variant_.product = &record_;
  variables_.set("country", selection.country.c_str());
  for (std::size_t source = 0; source < selection.sources.size(); ++source) {
    if (const std::string& xpath = selection.sources[source]; is_xpath(xpath)) {
      Path& path = paths_.emplace_back(
          Path{source, compile(xpath, variables_), nullptr, std::string(first_step(xpath))});
      if (UnicodeXPath::is_needed_for(xpath)) {
        path.by_character = std::make_unique<UnicodeXPath>(xpath, selection.country);
      }
    }
  }
}

std::size_t XmlParser::parse(const Chunk& chunk, const RawRecord& raw) {
  bytes_ = chunk.bytes_of(raw);
  record_.line = variant_.line = raw.line;
  counted_to_ = 0;
  const bool is_plain = is_plain_xml(bytes_, max_depth - chunk.context.depth);
  if (!is_plain) {
    check_with_expat(chunk.context, raw.offset);
  }
  if (!document_.load_buffer(bytes_.data(), bytes_.size(), pugi::parse_default | pugi::parse_ws_pcdata,
                             pugi::encoding_utf8)) {
    if (is_plain) {
      check_with_expat(chunk.context, raw.offset);
    }
    throw std::runtime_error(fmt::format("pugixml cannot read the record at line {}", raw.line));
  }
  const pugi::xml_node root = document_.document_element();
  if (chunk.context.names.prefix() != "g:" || bytes_.find("xmlns:") != std::string_view::npos) {
    rename_google_elements(root, chunk.context.names);
  }

  composed_.clear();
  variants_.clear();
  product_fields_.clear();
  if (!layout_.variant_path.empty()) {
    find_variants(root, layout_.variant_path);
    variant_holder_ = layout_.variant_path.front();
  }
  take_values(root, record_);
  if (layout_.seeks_variants && !has_price(record_, selection_)) {
    seek_variants();
  }
  check_inherited_size(record_, variants_.size());
  return std::max<std::size_t>(variants_.size(), 1);
}

void XmlParser::check_with_expat(const ChunkContext& context, std::int64_t offset) {
  if (std::exchange(checked_seed_, context.seed) != context.seed || !checker_) {
    checker_.emplace(text_, static_cast<Listener&>(*this));
    checker_->pretend_ancestors(std::max<std::size_t>(context.depth - 1, 1), context.has_dtd);
  }
  checker_->check_element(bytes_, offset);
}

void XmlParser::find_variants(pugi::xml_node element, std::span<const std::string> path) {
  for (const pugi::xml_node child : element.children()) {
    if (::strcasecmp(child.name(), path.front().c_str()) == 0) {
      path.size() == 1 ? variants_.push_back(child) : find_variants(child, path.subspan(1));
    }
  }
}

/// Looks in the record for variants that have a price.
void XmlParser::seek_variants() {
  const pugi::xml_node product = current_;
  Record trial;
  const auto is_variant = [&](pugi::xml_node element) {
    return is_variant_name(element.name()) && (take_values(element, trial), has_price(trial, selection_));
  };
  for (auto child = product.begin(); child != product.end() && variants_.empty(); ++child) {
    variant_holder_ = child->name();
    if (const pugi::xml_node inner = child->find_child(is_variant); !inner.empty()) {
      find_variants(product, std::array<std::string, 2>{child->name(), inner.name()});
    } else if (is_variant(*child)) {
      find_variants(product, {&variant_holder_, 1});
    }
  }
  list_children(product);
}

const Record& XmlParser::record(std::size_t number) {
  if (variants_.empty()) {
    return record_;
  }
  if (number == 0) {
    for_each_field([&](std::string_view name, std::string_view value) {
      const bool is_of_variants =
          name.starts_with(variant_holder_) && name.find_first_of("/[") == variant_holder_.size();
      if (!is_of_variants && product_fields_.size() < most_product_fields) {
        product_fields_.emplace_back(name, shortened(value, most_of_product_value));
      }
    });
  }
  take_values(variants_[number], variant_);
  const auto offset = static_cast<std::size_t>(std::max<std::ptrdiff_t>(current_.offset_debug(), 0));
  const std::size_t start = std::clamp(offset, counted_to_, bytes_.size());
  variant_.line +=
      std::count(bytes_.begin() + std::exchange(counted_to_, start), bytes_.begin() + start, '\n');
  return variant_;
}

void XmlParser::list_children(pugi::xml_node element) {
  current_ = element;
  children_.clear();
  for (pugi::xml_node child = element.first_child(); !child.empty(); child = child.next_sibling()) {
    if (const char* name = child.name(); *name != '\0') {
      const pugi::xml_node first = child.first_child();
      const bool is_simple = first.next_sibling().empty() && child.first_attribute().empty();
      children_.push_back({child, name, is_simple ? trim(first.value()) : ""});
    }
  }
}

void XmlParser::take_values(pugi::xml_node root, Record& record) {
  list_children(root);
  record.values.resize(selection_.sources.size());
  record.clear_values();
  take_by_name(root, record);
  take_by_path(root, record);
}

void XmlParser::take_by_name(pugi::xml_node root, Record& record) {
  has_googles_.assign(selection_.sources.size(), false);
  for (const auto& [child, name, text] : children_) {
    for (const std::size_t source : finder_.wanting(name)) {
      // Atom has an id, a title and a link of its own, and Google's go before those.
      auto& values = record.values[source];
      const std::size_t others = values.size();
      record.add(source, text.empty() ? value_of(child) : text);
      if (values.size() > others && name.starts_with("g:") && !has_googles_[source]) {
        has_googles_[source] = true;
        values.erase(values.begin(), values.end() - 1);
      }
    }
  }
  for (const pugi::xml_attribute attribute : root.attributes()) {
    for (const std::size_t source : finder_.wanting(attribute.name())) {
      record.add(source, record.values[source].empty() ? attribute.value() : "");
    }
  }
}

void XmlParser::take_by_path(pugi::xml_node root, Record& record) {
  for (const auto& [source, query, by_character, step] : paths_) {
    if (query.return_type() != pugi::xpath_type_node_set) {
      record.add(source, composed_.emplace_back(by_character ? by_character->text_in(root)
                                                             : query.evaluate_string(root)));
      continue;
    }
    if (!step.empty() && std::ranges::count(children_, step, &Child::name) == 0 &&
        root.attribute(step.c_str()).empty()) {
      continue;
    }
    pugi::xpath_node_set found = by_character ? by_character->nodes_in(root) : query.evaluate_node_set(root);
    found.sort();
    for (const pugi::xpath_node& node : found) {
      record.add(source, node.attribute().empty() ? text_of(node.node()) : node.attribute().value());
    }
  }
}

/// A variant has its product's fields too.
void XmlParser::for_each_field(const VisitField& visit) {
  field_path_.clear();
  visit_fields(current_, visit);
  if (current_ != document_.document_element()) {
    for (const auto& [name, value] : product_fields_) {
      visit(name, value);
    }
  }
}

/// Each name is the XPath that reads it, so that it can be copied into `[fields]`.
void XmlParser::visit_fields(pugi::xml_node element, const VisitField& visit) {
  const bool is_record = element == current_;
  const std::size_t prefix = field_path_.size();
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (!std::string_view(attribute.name()).starts_with("xmlns") && (is_record || !is_label(attribute))) {
      visit(field_path_.erase(prefix).append("@").append(attribute.name()), attribute.value());
    }
  }
  // Elements within text are part of that value.
  if (prefix > max_name_size || (!is_record && has_own_text(element))) {
    return;
  }
  if (is_record) {
    for (const auto& [child, name, text] : children_) {
      text.empty() ? visit_child(child, prefix, visit) : visit(name, text);
    }
    return;
  }
  for (const pugi::xml_node child : element.children()) {
    if (!is_text(child)) {
      visit_child(child, prefix, visit);
    }
  }
}

/// `prefix` is the size of its parent's path.
void XmlParser::visit_child(pugi::xml_node child, std::size_t prefix, const VisitField& visit) {
  std::string& name = field_path_.erase(prefix).append(child.name());
  if (const pugi::xml_node label = label_of_pair(child); !label.empty()) {
    fmt::format_to(std::back_inserter(name), "[{}='{}']/value", label.name(), label.child_value());
    visit(name, text_of(child.child("value")));
    return;
  }
  if (const pugi::xml_attribute label = child.attribute("name"); is_label(label) && *label.value() != 0) {
    name.append("[@name='").append(label.value()).append("']");
  }
  const bool has_attributes = !child.first_attribute().empty();
  const bool is_value = has_own_text(child) || (child.first_child().empty() && !has_attributes);
  if (is_value) {
    visit(name, text_of(child));
  }
  if (!is_value || has_attributes) {
    name += '/';
    visit_fields(child, visit);
  }
}

std::string_view XmlParser::value_of(pugi::xml_node child) {
  const std::string_view name = child.name();
  if ((name != "g:shipping" && name != "shipping") || has_own_text(child)) {
    return text_of(child);
  }
  ShippingParts rate;
  for (const pugi::xml_node part : child.children()) {
    rate.take(part.name(), text_of(part));
  }
  if (rate.price.empty()) {
    return rate.country.empty() ? text_of(child) : "";
  }
  std::string& text = composed_.emplace_back(rate.text());
  return text.append(" ").append(child.child("price").attribute("currency").value());
}

std::string_view XmlParser::text_of(pugi::xml_node element) {
  if (is_text(element)) {
    return element.value();
  }
  if (const pugi::xml_node only = element.first_child(); is_text(only) && only.next_sibling().empty()) {
    return only.value();
  }
  append_text(composed_.emplace_back(), element);
  return composed_.back();
}

}  // namespace

std::unique_ptr<Parser> open_xml_parser(const FeedText& text, const Layout& layout,
                                        const Selection& selection) {
  return std::make_unique<XmlParser>(text, layout, selection);
}

}  // namespace pricefeed
