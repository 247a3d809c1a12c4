#pragma once

#include <string>
#include <string_view>

#include <openssl/evp.h>

#include "os/handle.hpp"

namespace pricefeed {

class Sha256 {
 public:
  Sha256();
  void add(std::string_view bytes);

  /// Each ends the calculation.
  std::string hex();
  std::string base64();

 private:
  std::basic_string<unsigned char> finish();

  Handle<EVP_MD_CTX, EVP_MD_CTX_free> context_;
};

/// In hexadecimal.
std::string hmac_sha256(std::string_view key, std::string_view message);

}  // namespace pricefeed
