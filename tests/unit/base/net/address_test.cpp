#include "base/net/address.hpp"

#include <catch2/catch.hpp>

namespace pricefeed {
namespace {

// Nothing here opens a connection.
TEST_CASE("a shop's host may lead to a public address only") {
  for (const char* local : {"127.0.0.1", "127.9.9.9", "0.0.0.0", "10.1.2.3", "172.16.0.1", "172.31.255.255",
                            "192.168.1.1", "169.254.1.1", "100.64.0.1", "224.0.0.1", "::1", "::", "fe80::1",
                            "fd00::1", "::ffff:10.0.0.1", "64:ff9b::10.0.0.1"}) {
    CAPTURE(local);
    CHECK_FALSE(may_connect(Address::parse(local).value(), "shop.example"));
    CHECK(may_connect(Address::parse(local).value(), local));
  }
  for (const char* outside :
       {"203.0.113.5", "172.32.0.1", "100.128.0.1", "2001:db8::1", "64:ff9b::203.0.113.5"}) {
    CAPTURE(outside);
    CHECK(may_connect(Address::parse(outside).value(), "shop.example"));
  }
}

TEST_CASE("typing one local address allows no other") {
  CHECK(may_connect(Address::parse("::1").value(), "localhost"));
  CHECK_FALSE(may_connect(Address::parse("10.0.0.1").value(), "localhost"));
  CHECK_FALSE(may_connect(Address::parse("10.0.0.2").value(), "10.0.0.1"));
}

}  // namespace
}  // namespace pricefeed
