#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "base/os/c_library.hpp"
#include "http/http.hpp"

struct MHD_Daemon;
extern "C" void MHD_stop_daemon(MHD_Daemon*);

namespace pricefeed {

/// Owns libmicrohttpd, which gives each connection a thread.
class HttpServer {
 public:
  struct Site {
    std::function<HttpReply(const HttpRequest&)> handler;
    std::filesystem::path folder;  ///< For bodies.
  };

  /// `listen` is a valid Endpoint. Throws when it cannot be listened on.
  HttpServer(const std::string& listen, Site site);

 private:
  Site site_;
  Handle<MHD_Daemon, MHD_stop_daemon> daemon_;
};

}  // namespace pricefeed
