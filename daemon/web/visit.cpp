#include "web/visit.hpp"

#include <fmt/core.h>

#include "inspect/status.hpp"
#include "text/text.hpp"
#include "web/templates.hpp"

namespace pricefeed::web {

Visit::Visit(ServerContext& shared, Grant caller, const HttpRequest& sent, std::string form_key,
             HttpBody* form)
    : RequestContext(shared, std::move(caller)), request(sent), body(form), form_key_(std::move(form_key)) {}

std::string Visit::operator[](std::string_view name) const {
  std::string value = value_in(body != nullptr ? body->fields : request.query, name);
  if (find_invalid_utf8(value) != std::string::npos) {
    throw PageError(400, "The request is not valid UTF-8.");
  }
  return value;
}

std::string Visit::shop() {
  std::string id = (*this)["shop"];
  if (!reaches(id) || !is_known(store(), settings(), id)) {
    throw PageError(404, "There is no such shop.");
  }
  return id;
}

std::size_t Visit::page_number() const {
  return static_cast<std::size_t>(
      std::clamp<std::int64_t>(parse_integer((*this)["page"]).value_or(1), 1, 1'000'000) - 1);
}

std::string Visit::when(Time time) const {
  return local_text(time, settings().site.zone());
}

HttpResponse Visit::show(std::string_view template_name, std::string_view title, PageData data,
                         unsigned status) const {
  data.text("page_title", title).flag(fmt::format("on_{}", template_name), true).text("form_key", form_key_);
  data.flag("is_admin", grant.is_admin())
      .text("visitor", !grant.name.empty() ? grant.name
                       : grant.is_admin()  ? "admin"
                                           : grant.shop);
  return {status, render(template_name, data), "text/html; charset=utf-8"};
}

std::string link(std::string path, const Pairs& query) {
  char separator = '?';
  for (const auto& [name, value] : query) {
    if (!value.empty()) {
      path.append(1, std::exchange(separator, '&')).append(name).append("=");
    }
    for (const char c : value) {
      path += is_letter(c) || is_digit(c) || c == '-' || c == '_' || c == '.'
                  ? std::string(1, c)
                  : fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return path;
}

}  // namespace pricefeed::web
