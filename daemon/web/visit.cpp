#include "web/visit.hpp"

#include <fmt/core.h>

#include "base/net/url.hpp"
#include "base/text/text.hpp"
#include "feed/unpack/sha256.hpp"
#include "operate/inspect/status.hpp"
#include "operate/onboard/check.hpp"
#include "web/deeds.hpp"
#include "web/pages.hpp"
#include "web/templates.hpp"

namespace pricefeed::web {

Visit::Visit(ServerContext& shared, Grant caller, const HttpRequest& sent, HttpBody* form)
    : RequestContext(shared, std::move(caller)),
      request(sent),
      body(form),
      session(session_in_cookie(sent)),
      form_key(hmac_sha256(session, "form")) {}

std::string Visit::operator[](std::string_view name) const {
  std::string value = value_in(fields(), name);
  if (find_invalid_utf8(value) != std::string::npos) {
    throw PageError(400, "The request is not valid UTF-8.");
  }
  return value;
}

Hash Visit::digest() const {
  Hash hash = hash_of(request.path, hash_of(session));
  for (const auto& [name, value] : fields()) {
    hash = hash_of(name, hash_of(value, hash));
  }
  return hash;
}

std::string Visit::shop() {
  std::string id = (*this)["shop"];
  if (!(grant.is_staff() || reaches(id)) || !is_known(store(), settings(), id)) {
    throw PageError(404, "There is no such shop.");
  }
  return id;
}

std::string Visit::shop_or_all() {
  return !grant.is_staff() ? grant.shop : (*this)["shop"].empty() ? "" : shop();
}

void Visit::require_own_shop() const {
  if (!grant.is_staff() && !reaches(grant.shop)) {
    throw PageError(404, "There is no such shop.");
  }
}

std::string Visit::when(Time time) const {
  return local_text(time, settings().site.zone());
}

ImportOptions Visit::import_options() const {
  ImportOptions ordered = options();
  ordered.by = signature();
  ordered.processing = &backend.large_jobs;
  ordered.progress = progress;
  return ordered;
}

std::string Visit::slow_part_link(const std::string& shop) {
  constexpr std::int64_t largest_read_at_once = 4 << 20;
  const auto kept = (*this)["whole"].empty() ? newest_kept_feed(store(), shop) : std::nullopt;
  const bool is_large =
      kept &&
      std::max(kept->feed->size, store().feeds().state_of(shop).accepted.value_or(AcceptedFile{}).size) >
          largest_read_at_once;
  return is_large ? fmt::format("{}?{}&whole=1", request.path, request.query_string) : "";
}

HttpResponse Visit::show(std::string_view template_name, std::string_view title, PageData data,
                         unsigned status) const {
  data.text("page_title", title).flag(fmt::format("on_{}", template_name), true).text("form_key", form_key);
  data.flag("is_staff", grant.is_staff()).flag("can_edit", grant.can_edit()).text("visitor", grant.holder());
  data.section("news", take_news(*this));
  return {status, render(template_name, data), "text/html; charset=utf-8"};
}

std::string link(std::string path, const Pairs& query) {
  char separator = path.find('?') == std::string::npos ? '?' : '&';
  for (const auto& [name, value] : query) {
    if (!value.empty()) {
      path.append(1, std::exchange(separator, '&'))
          .append(percent_encoded(name))
          .append("=")
          .append(percent_encoded(value));
    }
  }
  return path;
}

}  // namespace pricefeed::web
