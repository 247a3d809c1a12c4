#pragma once

#include <string>
#include <string_view>

#include <openssl/evp.h>

#include "base/os/c_library.hpp"

namespace pricefeed {

class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);

  /// Either form of the digest ends the calculation.
  std::string hex();
  std::string base64();

 private:
  std::basic_string<unsigned char> finish();

  Handle<EVP_MD_CTX, EVP_MD_CTX_free> context_;
};

/// Signs the message, and gives the signature in hexadecimal.
std::string hmac_sha256(std::string_view key, std::string_view message);

}  // namespace pricefeed
