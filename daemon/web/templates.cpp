#include "web/templates.hpp"

#include <stdexcept>

#include <kainjow/mustache.hpp>

#include "model/json.hpp"

namespace pricefeed::web {
namespace {

namespace mustache = kainjow::mustache;

/// Null is false, which shows nothing, and keeps a name from being looked up further out.
mustache::data data_of(const Json& json) {
  if (json.is_text_or_number()) {
    return json.text;
  }
  if (!json.is(Json::Kind::array) && !json.is(Json::Kind::object)) {
    return json.text == "true";
  }
  mustache::data data(json.is(Json::Kind::array) ? mustache::data::type::list : mustache::data::type::object);
  for (const Json& item : json.items) {
    json.is(Json::Kind::array) ? data.push_back(data_of(item)) : data.set(item.key, data_of(item));
  }
  return data;
}

}  // namespace

std::string render(std::string_view name, std::string_view json) {
  constexpr std::string_view extension = ".mustache";
  mustache::data data = data_of(Json::parse(json));
  for (const auto& [file, text] : files()) {
    if (file.ends_with(extension)) {
      const std::string stem(file.substr(0, file.size() - extension.size()));
      data.set(stem == name ? "content" : "_" + stem,
               mustache::partial([text = text] { return std::string(text); }));
    }
  }
  mustache::mustache page("{{>_layout}}");
  std::string html = page.render(data);
  if (!page.is_valid()) {
    throw std::logic_error("a template is wrong: " + page.error_message());
  }
  return html;
}

}  // namespace pricefeed::web
