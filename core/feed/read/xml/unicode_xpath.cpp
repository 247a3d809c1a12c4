#include "feed/read/xml/unicode_xpath.hpp"

#include <cmath>
#include <vector>

#include <fmt/core.h>
#include <libxml/parser.h>
#include <libxml/xpathInternals.h>
#include <re2/re2.h>

#include "base/text/wording.hpp"
#include "model/report.hpp"

namespace pricefeed {
namespace {

const xmlChar* xml_text(const char* text) {
  return reinterpret_cast<const xmlChar*>(text);
}

template <class T>
T* made(T* object) {
  return object != nullptr ? object : throw std::bad_alloc();
}

xmlXPathContext* new_context() {
  [[maybe_unused]] static const bool is_initialised = (xmlInitParser(), true);
  xmlXPathContext* context = made(xmlXPathNewContext(nullptr));
  context->error = [](void* /*unused*/, auto /*error*/) {};  // Or it would print them.
  return context;
}

}  // namespace

// On ASCII the two agree, and the presets' paths stay with the quicker one.
bool UnicodeXPath::is_needed_for(const std::string& xpath) {
  static const RE2 counts_feed_text(R"((substring|string-length)\s*\(\s*[^'"\s])");
  static const RE2 goes_by_character(R"((substring|string-length|translate)\s*\()");
  static const RE2 beyond_ascii(R"([^\x00-\x7F])");
  return RE2::PartialMatch(xpath, counts_feed_text) ||
         (RE2::PartialMatch(xpath, goes_by_character) && RE2::PartialMatch(xpath, beyond_ascii));
}

UnicodeXPath::UnicodeXPath(const std::string& xpath, const std::string& country)
    : xpath_(xpath),
      context_(new_context()),
      compiled_(xmlXPathCtxtCompile(context_.get(), xml_text(xpath.c_str()))) {
  xmlXPathRegisterVariable(context_.get(), xml_text("country"), xmlXPathNewString(xml_text(country.c_str())));
  // As in pugixml, a prefix stands for itself. So each is made a namespace of that name.
  static const RE2 prefixed(R"(([\pL_][\pL\pN_.-]*):)");
  re2::StringPiece rest = xpath;
  for (std::string prefix; RE2::FindAndConsume(&rest, prefixed, &prefix);) {
    const xmlChar* name = xml_text(prefix.c_str());
    xmlXPathRegisterNs(context_.get(), name, name);
  }
}

void UnicodeXPath::adopt_name(xmlNode* copy, std::string_view name) {
  const std::size_t colon = name.find(':');
  if (colon == std::string_view::npos) {
    return;
  }
  const std::string prefix(name.substr(0, colon));
  auto& space = namespaces_[prefix];
  if (!space) {
    space.reset(
        made(xmlNewNs(nullptr, prefix == "xml" ? XML_XML_NAMESPACE : xml_text(prefix.c_str()), nullptr)));
    space->prefix = xmlStrdup(xml_text(prefix.c_str()));
  }
  xmlSetNs(copy, space.get());
  xmlNodeSetName(copy, xml_text(name.data() + colon + 1));
}

void UnicodeXPath::copy_into(xmlNode* copy, pugi::xml_node original) {
  copy->_private = &originals_.emplace_back(original);
  adopt_name(copy, original.name());
  for (const pugi::xml_attribute attribute : original.attributes()) {
    xmlAttr* twin = made(xmlNewProp(copy, xml_text(attribute.name()), xml_text(attribute.value())));
    twin->_private = &originals_.emplace_back(attribute, original);
    adopt_name(reinterpret_cast<xmlNode*>(twin), attribute.name());
  }
  for (const pugi::xml_node child : original.children()) {
    // Text is copied as CDATA, which libxml2 does not merge with its neighbour.
    const std::string_view text = child.value();
    xmlNode* twin =
        child.type() == pugi::node_element
            ? xmlNewDocNode(document_.get(), nullptr, xml_text(child.name()), nullptr)
            : xmlNewCDataBlock(document_.get(), xml_text(text.data()), static_cast<int>(text.size()));
    copy_into(xmlAddChild(copy, made(twin)), child);
  }
}

UnicodeXPath::Result UnicodeXPath::evaluate(pugi::xml_node record) {
  document_.reset(made(xmlNewDoc(nullptr)));
  namespaces_.clear();
  originals_.clear();
  xmlNode* root = made(xmlNewDocNode(document_.get(), nullptr, xml_text(record.name()), nullptr));
  xmlDocSetRootElement(document_.get(), root);
  copy_into(root, record);
  context_->doc = document_.get();
  context_->node = root;
  context_->contextSize = context_->proximityPosition = 1;
  Result result(compiled_ ? xmlXPathCompiledEval(compiled_.get(), context_.get()) : nullptr);
  if (!result) {
    throw Refusal::with_fix(Code::xpath_invalid, "\"{}\" cannot be evaluated.", printable(xpath_));
  }
  return result;
}

std::string UnicodeXPath::text_in(pugi::xml_node record) {
  const Result result = evaluate(record);
  if (result->type == XPATH_NUMBER && std::isfinite(result->floatval)) {
    return fmt::format("{:.15g}", result->floatval);  // libxml2 would write a GTIN with an exponent.
  }
  const std::unique_ptr<xmlChar, xmlFreeFunc> text(made(xmlXPathCastToString(result.get())), xmlFree);
  return reinterpret_cast<const char*>(text.get());
}

pugi::xpath_node_set UnicodeXPath::nodes_in(pugi::xml_node record) {
  const Result result = evaluate(record);
  std::vector<pugi::xpath_node> nodes;
  for (int at = 0; at < xmlXPathNodeSetGetLength(result->nodesetval); ++at) {
    if (const xmlNode* node = result->nodesetval->nodeTab[at];
        node->type != XML_NAMESPACE_DECL && node->_private != nullptr) {
      nodes.push_back(*static_cast<const pugi::xpath_node*>(node->_private));
    }
  }
  return {nodes.data(), nodes.data() + nodes.size()};
}

}  // namespace pricefeed
