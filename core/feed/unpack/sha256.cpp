#include "feed/unpack/sha256.hpp"

#include <array>
#include <stdexcept>

#include "base/text/hex.hpp"

namespace pricefeed {
namespace {

void check(bool succeeded) {
  if (!succeeded) {
    throw std::runtime_error("OpenSSL cannot calculate SHA-256");
  }
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new()) {
  check(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

void Sha256::add(std::string_view bytes) {
  check(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

std::basic_string<unsigned char> Sha256::finish() {
  std::basic_string<unsigned char> digest(32, 0);
  check(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
  return digest;
}

std::string Sha256::hex() {
  const auto digest = finish();
  return to_hex(std::string(digest.begin(), digest.end()));
}

std::string hmac_sha256(std::string_view key, std::string_view message) {
  std::array<unsigned char, 32> digest{};
  check(EVP_Q_mac(nullptr, "HMAC", nullptr, "SHA256", nullptr, key.data(), key.size(),
                  reinterpret_cast<const unsigned char*>(message.data()), message.size(), digest.data(),
                  digest.size(), nullptr) != nullptr);
  return to_hex(std::string(digest.begin(), digest.end()));
}

std::string Sha256::base64() {
  const auto digest = finish();
  std::array<unsigned char, 64> text{};
  return {text.begin(),
          text.begin() + EVP_EncodeBlock(text.data(), digest.data(), static_cast<int>(digest.size()))};
}

}  // namespace pricefeed
