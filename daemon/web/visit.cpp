#include "web/visit.hpp"

#include <array>
#include <charconv>

#include <fmt/core.h>

#include "inspect/status.hpp"
#include "net/url.hpp"
#include "onboard/check.hpp"
#include "text/text.hpp"
#include "unpack/sha256.hpp"
#include "web/pages.hpp"
#include "web/templates.hpp"

namespace pricefeed::web {

/// What a page says first when it is reached from an action. The address names only which, so no link can put
/// words on a page.
static std::string_view news_of(std::string_view action) {
  constexpr auto news = std::to_array<std::pair<std::string_view, std::string_view>>({
      {"block", "The offer is blocked, and offline."},
      {"release", "The offer is released."},
      {"take-off", "The offer is taken off that product."},
      {"edit-product", "The product is changed."},
      {"merge-product", "The other product's offers and history are now here."},
      {"pause", "The shop is paused."},
      {"resume", "The shop is imported again."},
      {"waive", "The waiver is recorded."},
      {"snooze", "The snooze is recorded."},
      {"rollback", "The shop is rolled back, and paused. Resume it once its feed is mended."},
      {"ignore", "That is out of the review."},
      {"unignore", "The offer is back in the review."},
      {"create", "The product is made, and the offer is on its page."},
      {"accept", "The suggestions are accepted."},
      {"edit", "The settings are saved."},
      {"edit-paused",
       "The settings are saved. The shop is paused, so all below stays as it is until you resume it."},
      {"revert", "The earlier settings are back."},
  });
  const auto* found = std::ranges::find(news, action, [](const auto& entry) { return entry.first; });
  return found != news.end() ? found->second : "";
}

Visit::Visit(ServerContext& shared, Grant caller, const HttpRequest& sent, HttpBody* form)
    : RequestContext(shared, std::move(caller)),
      request(sent),
      body(form),
      session(session_in_cookie(sent)),
      form_key(hmac_sha256(session, "form")) {}

std::string Visit::operator[](std::string_view name) const {
  std::string value = value_in(body != nullptr ? body->fields : request.query, name);
  if (find_invalid_utf8(value) != std::string::npos) {
    throw PageError(400, "The request is not valid UTF-8.");
  }
  return value;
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

Hash Visit::shown(std::string_view field) const {
  const std::string text = (*this)[field];
  Hash stamp = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), stamp).ec != std::errc{}) {
    throw PageError(400, "The form does not say what its page showed. Load the page again.");
  }
  return stamp;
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
  data.text("news", news_of(value_in(request.query, "did")));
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
