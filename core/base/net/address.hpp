#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include <sys/socket.h>

namespace pricefeed {

/// An IP address. IPv4 is held in its IPv6-mapped form, so that neither form can pose as the other.
class Address {
 public:
  static std::optional<Address> parse(const std::string& text);
  static Address of(const sockaddr& socket_address);

  /// Not loopback, private, link-local or otherwise local to a network.
  bool is_public() const;

  bool is_loopback() const { return is_within("127.0.0.0", 8) || is_within("::1", 128); }

  std::string to_string() const;

  bool operator==(const Address&) const = default;

 private:
  bool is_within(const char* network, int prefix_bits) const;

  std::array<std::uint8_t, 16> bytes_{};
};

/// An address to listen on: "127.0.0.1:8080", "[::]:8080" or "localhost:8080".
struct Endpoint {
  static std::optional<Endpoint> parse(const std::string& text);
  sockaddr_storage socket_address() const;

  Address address;
  std::uint16_t port = 0;
};

/// Whether a download that the operator pointed at `typed_host` may connect there. A shop controls its DNS
/// and its redirects, and must not steer the importer into the site's own network.
bool may_connect(const Address& address, const std::string& typed_host);

}  // namespace pricefeed
