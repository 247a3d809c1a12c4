#include "fetch/download.hpp"

#include "base/net/url.hpp"
#include "feed/unpack/unpack.hpp"
#include "fetch/source_kinds.hpp"

namespace pricefeed {

namespace {

using FetchFunction = Download (*)(const ShopSettings&, const Validators&, const SpoolOptions&);

FetchFunction kind_of_source(const std::string& location) {
  if (is_url(location) && Url::parse(location).value().scheme.starts_with("http")) {
    return fetch_web_pages;
  }
  if (const std::size_t star =
          location.find('*', is_url(location) ? location.find('/', location.find("//") + 2) : 0);
      star < location.rfind('/') && location.find('/') != std::string::npos) {
    throw Refusal(Code::file_unreadable,
                  "The url has a * in a folder's name, but that works only in the file's name.");
  }
  const bool has_pattern = location.find('*', location.rfind('/')) != std::string::npos;
  return has_pattern ? fetch_newest_file : is_url(location) ? fetch_ftp_file : fetch_local_file;
}

}  // namespace

void Download::settle() {
  if (finish_copy) {
    *this = std::exchange(finish_copy, nullptr)();
  }
}

Download download(const ShopSettings& shop, const Validators& validators, const SpoolOptions& spooling) {
  return kind_of_source(shop.fetch.url)(shop, validators, spooling);
}

Download look_at(const ShopSettings& shop, const SpoolOptions& spooling) {
  if (kind_of_source(shop.fetch.url) != fetch_local_file) {
    return download(shop, {}, spooling);
  }
  File file = open_local(shop.fetch.url);
  const std::int64_t size = file.status().st_size;
  check_size(size, spooling);
  return {unpack({std::move(file), size, ""}, spooling, shop.read.member)};
}

}  // namespace pricefeed
