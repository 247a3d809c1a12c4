#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/os/file.hpp"

namespace pricefeed {

using Pairs = std::vector<std::pair<std::string, std::string>>;

/// The first with that name; empty when there is none.
inline std::string value_in(const Pairs& pairs, std::string_view name) {
  const auto found = std::ranges::find(pairs, name, &Pairs::value_type::first);
  return found == pairs.end() ? "" : found->second;
}

struct HttpRequest {
  std::string method;
  std::string path;
  std::string query_string{};  ///< As it was sent.
  Pairs query{};
  Pairs headers{};  ///< Their names in lower case.
  Pairs cookies{};
  bool is_from_loopback = false;

  bool only_reads() const { return method == "GET" || method == "HEAD"; }
};

struct HttpResponse {
  unsigned status = 200;
  std::string body{};
  std::string content_type = "text/plain; charset=utf-8";
  Pairs headers{};
};

struct HttpBody {
  File file;  ///< Nameless. Of a form, it holds the field that is a file.
  std::int64_t size = 0;
  Pairs fields{};
};

/// Asks for the request's body, which is not read until then.
struct HttpUpload {
  std::int64_t limit = 0;
  bool is_form = false;
  std::function<HttpResponse(HttpBody&)> respond;

  /// Answers when the body is over the limit, or cannot be stored.
  std::function<HttpResponse(unsigned status, const std::string& why)> refuse = [](unsigned status,
                                                                                   const std::string& why) {
    return HttpResponse{status, why + "\n"};
  };
};

using HttpReply = std::variant<HttpResponse, HttpUpload>;

}  // namespace pricefeed
