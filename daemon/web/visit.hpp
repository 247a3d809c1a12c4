#pragma once

#include <stdexcept>
#include <string>

#include "context/request_context.hpp"
#include "http/http.hpp"
#include "web/templates.hpp"

namespace pricefeed::web {

/// An error that is shown as a page of its own.
class PageError : public std::runtime_error {
 public:
  PageError(unsigned http_status, const std::string& message)
      : std::runtime_error(message), status(http_status) {}

  unsigned status;
};

/// One request of someone who has signed in.
class Visit : public RequestContext {
 public:
  /// `body` is null unless a form was sent.
  Visit(ServerContext& shared, Grant caller, const HttpRequest& sent, HttpBody* form);

  /// Those of the form, or else those of the query string.
  const Pairs& fields() const { return body != nullptr ? body->fields : request.query; }
  std::string operator[](std::string_view name) const;

  /// The same only when the same request is sent again.
  Hash digest() const;

  /// The shop that the request names. One that the visitor may not see is as absent as one that is not there.
  std::string shop();

  /// The shop that a page is limited to: a shop's visitor's own, or the one that the request names. Empty for
  /// all.
  std::string shop_or_all();

  /// Throws a PageError for a shop's visitor whose shop no longer has settings.
  void require_own_shop() const;

  std::string when(Time time) const;

  /// Who acts, with the form's note.
  Signature signature() const { return {grant.who(), (*this)["note"]}; }

  /// For an import that the visitor orders or previews.
  ImportOptions import_options() const;
  /// For a page that would have to read the shop's large feed: the address from which the browser fetches
  /// that part afterwards. Empty when the page is to read it now.
  std::string slow_part_link(const std::string& shop);

  HttpResponse show(std::string_view template_name, std::string_view title, PageData data,
                    unsigned status = 200) const;

  const HttpRequest& request;
  HttpBody* const body;
  const std::string session;
  const std::string form_key;  ///< It is derived from the session, so another site cannot put it in a form.
  const Time now = system_now();
  Progress* progress = nullptr;  ///< Set when the request is served in the background.
};

/// Adds to an address those of the parameters that have a value.
std::string link(std::string path, const Pairs& query);

inline std::string shop_link(const std::string& shop) {
  return link("/shop", {{"shop", shop}});
}

inline std::string offer_link(const std::string& shop, const std::string& id) {
  return link("/offer", {{"shop", shop}, {"id", id}});
}

/// The link to a product's page; empty for an empty id.
inline std::string product_link(const std::string& id) {
  return id.empty() ? "" : link("/product", {{"id", id}});
}

/// The link to the preview of an override.
inline std::string step_link(const std::string& step, const std::string& shop, const std::string& id = "") {
  return link("/step-in", {{"step", step}, {"shop", shop}, {"id", id}});
}

inline HttpResponse redirect(std::string location) {
  return {303, "", "text/plain", {{"Location", std::move(location)}}};
}

}  // namespace pricefeed::web
