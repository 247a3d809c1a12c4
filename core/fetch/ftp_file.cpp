#include "feed/unpack/unpack.hpp"
#include "fetch/folder.hpp"
#include "fetch/source_kinds.hpp"

namespace pricefeed {

namespace {

/// The names in the folder at that address; none if it cannot be listed, as a file cannot.
std::vector<std::string> names_if_folder(const ShopSettings& shop, const SpoolOptions& spooling) {
  FetchOptions once = shop.fetch;
  once.retries = 0;
  RemoteServer server(once, spooling);
  try {
    return remote_folder(server, server.url().without_login + "/")->names();
  } catch (const Refusal&) {
    return {};
  }
}

}  // namespace

Download fetch_ftp_file(const ShopSettings& shop, const Validators& validators,
                        const SpoolOptions& spooling) {
  RemoteServer server(shop.fetch, spooling);
  if (const std::string& url = server.url().without_login; url.ends_with('/')) {
    refuse_folder(remote_folder(server, url)->names());
  }
  try {
    FeedFile file = server.get(server.url(), RequestKind::file).file.value();
    const Validators present{.sent = file.checksum};
    return {present.sent == validators.sent
                ? std::nullopt
                : std::optional(unpack(std::move(file), spooling, shop.read.member)),
            present};
  } catch (const Refusal& refusal) {
    // FTP answers that there is no such file, and SFTP fails to read it.
    const bool may_be_folder =
        refusal.reason.code == Code::download_failed &&
        (server.url().scheme == "sftp" || dynamic_cast<const PassingFailure*>(&refusal) == nullptr);
    const auto names = may_be_folder ? names_if_folder(shop, spooling) : std::vector<std::string>();
    if (!names.empty()) {
      refuse_folder(names);
    }
    throw;
  }
}

}  // namespace pricefeed
