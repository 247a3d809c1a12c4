#include "base/os/random.hpp"

#include <unistd.h>

#include "base/os/file.hpp"
#include "base/text/hex.hpp"

namespace pricefeed {

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (::getentropy(bytes.data(), bytes.size()) != 0) {
    throw_errno("cannot get random bytes");
  }
  return bytes;
}

std::string random_uuid() {
  std::string bytes = random_bytes(16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0F) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3F) | 0x80);
  return to_hex(bytes).insert(20, "-").insert(16, "-").insert(12, "-").insert(8, "-");
}

}  // namespace pricefeed
