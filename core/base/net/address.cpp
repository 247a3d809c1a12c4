#include "base/net/address.hpp"

#include <algorithm>
#include <cstring>

#include <arpa/inet.h>

#include "base/text/text.hpp"

namespace pricefeed {

std::optional<Address> Address::parse(const std::string& text) {
  Address address;
  const std::string as_ipv6 = text.find(':') == std::string::npos ? "::ffff:" + text : text;
  return inet_pton(AF_INET6, as_ipv6.c_str(), address.bytes_.data()) == 1 ? std::optional(address)
                                                                          : std::nullopt;
}

Address Address::of(const sockaddr& socket_address) {
  Address address;
  if (socket_address.sa_family == AF_INET6) {
    std::memcpy(address.bytes_.data(), &reinterpret_cast<const sockaddr_in6&>(socket_address).sin6_addr, 16);
  } else {
    address.bytes_[10] = address.bytes_[11] = 0xFF;
    std::memcpy(&address.bytes_[12], &reinterpret_cast<const sockaddr_in&>(socket_address).sin_addr, 4);
  }
  return address;
}

bool Address::is_within(const char* network, int prefix_bits) const {
  const auto prefix = parse(network).value().bytes_;
  const auto bits = static_cast<std::size_t>(prefix_bits) + (std::strchr(network, ':') == nullptr ? 96 : 0);
  for (std::size_t bit = 0; bit < bits; ++bit) {
    if (((bytes_.at(bit / 8) ^ prefix.at(bit / 8)) & (0x80 >> (bit % 8))) != 0) {
      return false;
    }
  }
  return true;
}

bool Address::is_public() const {
  if (is_within("64:ff9b::", 96)) {  // NAT64 reaches the IPv4 address in the last four bytes.
    Address ipv4 = parse("0.0.0.0").value();
    std::copy(bytes_.begin() + 12, bytes_.end(), ipv4.bytes_.begin() + 12);
    return ipv4.is_public();
  }
  if (!is_within("0.0.0.0", 0)) {
    return is_within("2000::", 3);
  }
  constexpr auto local_networks = std::to_array<std::pair<const char*, int>>({
      {"0.0.0.0", 8},
      {"10.0.0.0", 8},
      {"100.64.0.0", 10},
      {"127.0.0.0", 8},
      {"169.254.0.0", 16},
      {"172.16.0.0", 12},
      {"192.0.0.0", 24},
      {"192.168.0.0", 16},
      {"198.18.0.0", 15},
      {"224.0.0.0", 3},
  });
  return std::ranges::none_of(local_networks,
                              [&](const auto& net) { return is_within(net.first, net.second); });
}

std::string Address::to_string() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  const bool ipv4 = is_within("0.0.0.0", 0);
  return inet_ntop(ipv4 ? AF_INET : AF_INET6, &bytes_.at(ipv4 ? 12 : 0), text.data(), text.size());
}

std::optional<Endpoint> Endpoint::parse(const std::string& text) {
  const std::size_t colon = text.rfind(':');
  std::string host = text.substr(0, colon);
  std::erase_if(host, [](char c) { return c == '[' || c == ']'; });
  const auto address = Address::parse(host == "localhost" ? "127.0.0.1" : host);
  const auto port = parse_integer(std::string_view(text).substr(colon + 1));
  return address && port > 0 && port <= 65535
             ? std::optional(Endpoint{*address, static_cast<std::uint16_t>(*port)})
             : std::nullopt;
}

sockaddr_storage Endpoint::socket_address() const {
  sockaddr_storage storage{};
  const std::string host = address.to_string();
  if (auto& ipv4 = reinterpret_cast<sockaddr_in&>(storage);
      inet_pton(AF_INET, host.c_str(), &ipv4.sin_addr) == 1) {
    ipv4.sin_family = AF_INET;
    ipv4.sin_port = htons(port);
  } else {
    auto& ipv6 = reinterpret_cast<sockaddr_in6&>(storage);
    inet_pton(AF_INET6, host.c_str(), &ipv6.sin6_addr);
    ipv6.sin6_family = AF_INET6;
    ipv6.sin6_port = htons(port);
  }
  return storage;
}

bool may_connect(const Address& address, const std::string& typed_host) {
  if (typed_host == "localhost" &&
      (address == Address::parse("127.0.0.1") || address == Address::parse("::1"))) {
    return true;
  }
  return address.is_public() || address == Address::parse(typed_host);
}

}  // namespace pricefeed
