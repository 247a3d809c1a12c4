#include "web/templates.hpp"

#include <stdexcept>

#include <kainjow/mustache.hpp>

namespace pricefeed::web {

namespace mustache = kainjow::mustache;

std::string render(std::string_view name, const PageData& values) {
  constexpr std::string_view extension = ".mustache";
  mustache::data data = values.values();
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
