#include "api/rpc_socket.hpp"

#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "api/rpc.hpp"
#include "base/os/worker.hpp"
#include "base/text/text.hpp"
#include "model/request_error.hpp"

namespace pricefeed::api {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr std::size_t most_clients = 256;

File listen_on(const fs::path& path) {
  const auto new_socket = [&] {
    return File(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), path);
  };
  fs::create_directories(path.parent_path());
  // An address holds 107 bytes, which a deep state folder would outgrow.
  const File folder = File::open(path.parent_path());
  sockaddr_un unix_address{AF_UNIX, {}};
  const std::string name =
      path.native().size() < sizeof unix_address.sun_path
          ? path.native()
          : fmt::format("/proc/self/fd/{}/{}", folder.descriptor(), path.filename().native());
  name.copy(unix_address.sun_path, sizeof unix_address.sun_path - 1);
  const auto* address = reinterpret_cast<const sockaddr*>(&unix_address);
  if (fs::exists(path) &&
      (!fs::is_socket(path) || ::connect(new_socket().descriptor(), address, sizeof unix_address) == 0)) {
    throw RequestError("{} is in use, or is no socket. Set another socket under [rpc].", path.string());
  }
  fs::remove(path);
  File listener = new_socket();
  // No one can connect before `listen`, so the mode is in time.
  if (::bind(listener.descriptor(), address, sizeof unix_address) != 0 || ::chmod(path.c_str(), 0660) != 0 ||
      ::listen(listener.descriptor(), SOMAXCONN) != 0) {
    throw_errno("cannot listen on " + path.string());
  }
  return listener;
}

}  // namespace

RpcSocket::RpcSocket(fs::path path, ServerContext& backend)
    : path_(std::move(path)),
      backend_(backend),
      listener_(listen_on(path_)),
      acceptor_(repeat_in_background("the JSON-RPC socket", 0ms,
                                     [this](const std::stop_token&) { accept_next(); })) {}

RpcSocket::~RpcSocket() {
  std::error_code ignored;
  fs::remove(path_, ignored);
}

void RpcSocket::accept_next() {
  std::erase_if(clients_, [](const Client& client) { return client.has_left.load(); });
  pollfd waiting{listener_.descriptor(), static_cast<short>(clients_.size() < most_clients ? POLLIN : 0), 0};
  if (::poll(&waiting, 1, 100) <= 0) {
    return;
  }
  File connection(::accept4(listener_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC), "a connection");
  Client& client = clients_.emplace_back();
  client.thread =
      std::jthread([this, &client, connection = std::move(connection)](const std::stop_token& stop) mutable {
        try {
          converse(connection, stop);
        } catch (const std::exception& error) {
          log::info("", fmt::format("a JSON-RPC client is gone: {}", error.what()));
        }
        client.has_left = true;
      });
}

void RpcSocket::converse(File& connection, const std::stop_token& stop) {
  const std::stop_callback hang_up(stop, [&] { ::shutdown(connection.descriptor(), SHUT_RDWR); });
  std::string line;
  bool is_too_long = false;
  const auto answer_line = [&] {
    if (!std::exchange(is_too_long, false) && !trim(line).empty() && !stop.stop_requested()) {
      const std::string answer = [&] {
        RequestContext call(backend_, {.name = "socket"});
        return answer_rpc(call, line);
      }();
      connection.append(answer.empty() ? "" : answer + "\n");
    }
    line = {};
  };
  std::string block(std::size_t{64} << 10, '\0');
  for (ssize_t size = 0;
       (size = TEMP_FAILURE_RETRY(::read(connection.descriptor(), block.data(), block.size()))) > 0;) {
    for (std::string_view rest(block.data(), static_cast<std::size_t>(size)); !rest.empty();) {
      const std::size_t end = rest.find('\n');
      if (!is_too_long && std::ssize(line.append(rest.substr(0, end))) > longest_rpc_message) {
        is_too_long = true;
        connection.append(rpc_failure(RpcCode::invalid_request, "The message is over 16 MiB.") + "\n");
      }
      if (end == std::string_view::npos) {
        break;
      }
      answer_line();
      rest.remove_prefix(end + 1);
    }
  }
  answer_line();
}

}  // namespace pricefeed::api
