#include "http/http_server.hpp"

#include <cstring>
#include <optional>

#include <microhttpd.h>

#include "base/net/address.hpp"
#include "base/os/interrupted.hpp"
#include "base/os/log.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"

namespace pricefeed {
namespace {

MHD_Result yes_if(bool goes_on) {
  return goes_on ? MHD_YES : MHD_NO;
}

Pairs values_of(MHD_Connection* connection, MHD_ValueKind kind) {
  std::pair<Pairs, CallbackGuard> found;
  const auto add = [](void* target, MHD_ValueKind of, const char* name, std::size_t name_size,
                      const char* value, std::size_t size) {
    auto& pairs = *static_cast<decltype(found)*>(target);
    const std::string_view key(name, name_size);
    return yes_if(pairs.second.run([&] {
      pairs.first.emplace_back(of == MHD_HEADER_KIND ? ascii_lower(key) : std::string(key),
                               std::string_view(value, size));
    }));
  };
  MHD_get_connection_values_n(connection, kind, add, &found);
  found.second.rethrow();
  return std::move(found.first);
}

/// One request, from its first line to its response. libmicrohttpd calls once with the headers, then with
/// each piece of the body, and once more at its end; a response can be given at the first call or the last.
class Exchange {
 public:
  explicit Exchange(std::string_view uri)
      : query_string_(uri.substr(std::min(uri.find('?'), uri.size() - 1) + 1)) {}

  bool has_begun() const { return reply_.has_value(); }

  /// Returns the response, if the body is not to be read.
  std::optional<HttpResponse> begin(const HttpServer::Site& site, MHD_Connection* connection,
                                    const char* method, const char* path) {
    const HttpRequest request{
        method,
        path,
        query_string_,
        values_of(connection, MHD_GET_ARGUMENT_KIND),
        values_of(connection, MHD_HEADER_KIND),
        values_of(connection, MHD_COOKIE_KIND),
        Address::of(*MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr)
            .is_loopback()};
    reply_ = site.handler(request);
    const std::int64_t announced = parse_integer(value_in(request.headers, "content-length")).value_or(0);
    if (const auto* upload = std::get_if<HttpUpload>(&*reply_)) {
      limit_ = upload->limit;
      const bool is_form = upload->is_form;  // A refusal takes the upload's place.
      attempt([&] {
        body_ = {File::nameless(site.folder)};
        check_size(announced);
        form_.reset(is_form ? MHD_create_post_processor(connection, 64 << 10, take_field, this) : nullptr);
        if (is_form && !form_) {
          refuse(415, "A form is expected.");
        }
      });
    }
    // An early response ends the connection, which a request without a body need not pay.
    const bool has_body = announced > 0 || !value_in(request.headers, "transfer-encoding").empty();
    return has_body && !is_uploading() ? std::optional(finish()) : std::nullopt;
  }

  /// False when a refused body goes on for so long that the sender is cut off instead.
  bool take(std::string_view bytes) {
    received_ += std::ssize(bytes);
    attempt([&] { check_size(received_); });
    attempt([&] {
      if (!form_) {
        store(bytes);
      } else if (MHD_post_process(form_.get(), bytes.data(), bytes.size()) != MHD_YES) {
        guard_.rethrow();
        refuse(400, "The form is damaged, or too long.");
      }
    });
    return received_ <= limit_ + (std::int64_t{64} << 20);
  }

  HttpResponse finish() {
    form_.reset();  // It may still hold the end of the last field.
    return is_uploading() ? std::get<HttpUpload>(*reply_).respond(*body_)
                          : std::get<HttpResponse>(std::move(*reply_));
  }

 private:
  bool is_uploading() const { return std::holds_alternative<HttpUpload>(*reply_); }

  void refuse(unsigned status, const std::string& why) {
    if (is_uploading()) {
      reply_ = HttpResponse(std::get<HttpUpload>(*reply_).refuse(status, why));
    }
  }

  template <class Work>
  void attempt(const Work& work) {
    try {
      is_uploading() ? work() : void();
    } catch (const std::system_error& error) {
      log::error("", fmt::format("an upload cannot be stored: {}", error.what()));
      refuse(507, "The body cannot be stored at the moment.");
    }
  }

  void check_size(std::int64_t size) {
    if (size > limit_) {
      refuse(413, fmt::format("The body is over {}.", byte_size(limit_)));
    }
  }

  void store(std::string_view bytes) {
    body_->file.append(bytes);
    body_->size += std::ssize(bytes);
  }

  static MHD_Result take_field(void* self, MHD_ValueKind /*kind*/, const char* name, const char* file_name,
                               const char* /*type*/, const char* /*encoding*/, const char* bytes,
                               std::uint64_t offset, std::size_t size) {
    constexpr std::size_t most_fields = 4000;
    constexpr std::size_t most_text = 512 << 10;
    auto& exchange = *static_cast<Exchange*>(self);
    Pairs& fields = exchange.body_->fields;
    exchange.form_text_ +=
        (file_name == nullptr ? size : 0) + (name != nullptr && offset == 0 ? std::strlen(name) : 0);
    const bool fits = name != nullptr && fields.size() < most_fields && exchange.form_text_ <= most_text;
    return yes_if(fits && exchange.guard_.run([&] {
      // When the body is split just inside a value, its start is announced twice: first without any bytes.
      if (fields.empty() || (offset == 0 && (exchange.field_size_ > 0 || fields.back().first != name))) {
        fields.emplace_back(name, file_name != nullptr ? file_name : "");
      }
      exchange.field_size_ = offset + size;
      file_name != nullptr ? exchange.store({bytes, size}) : void(fields.back().second.append(bytes, size));
    }));
  }

  std::string query_string_;
  std::optional<HttpReply> reply_;
  std::optional<HttpBody> body_;
  std::int64_t limit_ = 0;
  std::int64_t received_ = 0;
  std::uint64_t field_size_ = 0;  ///< Of the form's last field, so far.
  std::size_t form_text_ = 0;     ///< The bytes of its names and values, which are held in memory.
  CallbackGuard guard_;
  Handle<MHD_PostProcessor, MHD_destroy_post_processor> form_;
};

MHD_Result send(MHD_Connection* connection, HttpResponse response) {
  const Handle<MHD_Response, MHD_destroy_response> reply(
      MHD_create_response_from_buffer(response.body.size(), response.body.data(), MHD_RESPMEM_MUST_COPY));
  if (!reply) {
    return MHD_NO;
  }
  MHD_add_response_header(reply.get(), "Content-Type", response.content_type.c_str());
  MHD_add_response_header(reply.get(), "X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : response.headers) {
    MHD_add_response_header(reply.get(), name.c_str(), value.c_str());
  }
  return MHD_queue_response(connection, response.status, reply.get());
}

MHD_Result answer(void* site, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* bytes, std::size_t* size, void** state) noexcept {
  auto& exchange = *static_cast<Exchange*>(*state);
  try {
    if (!exchange.has_begun()) {
      auto early = exchange.begin(*static_cast<HttpServer::Site*>(site), connection, method, path);
      return early ? send(connection, std::move(*early)) : MHD_YES;
    }
    if (*size > 0) {
      return yes_if(exchange.take({bytes, std::exchange(*size, 0)}));
    }
    return send(connection, exchange.finish());
  } catch (const Interrupted&) {
    return send(connection, {503, "The daemon is stopping.\n"});
  } catch (const std::exception& error) {
    log::error("", std::string("an HTTP request failed: ") + error.what());
    return send(connection, {500, "Internal error; see the log.\n"});
  }
}

void* open_exchange(void* /*unused*/, const char* uri, MHD_Connection* /*connection*/) noexcept {
  // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new)
  return new Exchange(uri != nullptr && *uri != '\0' ? uri : "/");
}

void close_exchange(void* /*unused*/, MHD_Connection* /*connection*/, void** state,
                    MHD_RequestTerminationCode /*why*/) noexcept {
  delete static_cast<Exchange*>(std::exchange(*state, nullptr));
}

}  // namespace

HttpServer::HttpServer(const std::string& listen, Site site) : site_(std::move(site)) {
  constexpr unsigned idle_seconds = 30;
  constexpr unsigned most_connections = 256;
  constexpr std::size_t bytes_per_connection = 128 << 10;
  sockaddr_storage address = Endpoint::parse(listen).value().socket_address();
  const unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC |
                         (address.ss_family == AF_INET6 ? MHD_USE_DUAL_STACK : MHD_NO_FLAG);
  daemon_.reset(MHD_start_daemon(flags, 0, nullptr, nullptr, answer, &site_, MHD_OPTION_SOCK_ADDR, &address,
                                 MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, MHD_OPTION_CONNECTION_LIMIT,
                                 most_connections, MHD_OPTION_CONNECTION_MEMORY_LIMIT, bytes_per_connection,
                                 MHD_OPTION_URI_LOG_CALLBACK, open_exchange, nullptr,
                                 MHD_OPTION_NOTIFY_COMPLETED, close_exchange, nullptr, MHD_OPTION_END));
  if (!daemon_) {
    throw_errno("cannot listen on " + listen);
  }
}

}  // namespace pricefeed
