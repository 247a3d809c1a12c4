#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

struct sockaddr;

namespace pricefeed {

/// An IP address. IPv4 is held in its IPv6-mapped form, so that neither form can pose as the other.
class Address {
 public:
  static std::optional<Address> parse(const std::string& text);
  static Address of(const sockaddr& socket_address);

  /// Not loopback, private, link-local or otherwise local to a network.
  bool is_public() const;

  std::string to_string() const;

  bool operator==(const Address&) const = default;

 private:
  bool is_within(const char* network, int prefix_bits) const;

  std::array<std::uint8_t, 16> bytes_{};
};

/// Whether a download that the operator pointed at `typed_host` may connect there. A shop controls its DNS
/// and its redirects, and must not steer the importer into the site's own network.
bool may_connect(const Address& address, const std::string& typed_host);

}  // namespace pricefeed
