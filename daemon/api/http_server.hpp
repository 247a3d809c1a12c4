#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "os/handle.hpp"

struct MHD_Daemon;
extern "C" void MHD_stop_daemon(MHD_Daemon*);

namespace pricefeed::api {

struct HttpRequest {
  std::string_view method;
  std::string_view path;
};

struct HttpResponse {
  unsigned status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
};

/// Owns libmicrohttpd, which calls the handler on one thread of its own.
class HttpServer {
 public:
  using Handler = std::function<HttpResponse(const HttpRequest&)>;

  /// `listen` is a valid Endpoint. Throws when it cannot be listened on.
  HttpServer(const std::string& listen, Handler handler);

 private:
  Handler handler_;
  Handle<MHD_Daemon, MHD_stop_daemon> daemon_;
};

}  // namespace pricefeed::api
