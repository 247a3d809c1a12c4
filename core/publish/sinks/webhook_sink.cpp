#include <fmt/core.h>

#include "base/json/json_writer.hpp"
#include "base/net/curl.hpp"
#include "base/net/url.hpp"
#include "base/text/wording.hpp"
#include "feed/unpack/sha256.hpp"
#include "publish/sinks/sink.hpp"

namespace pricefeed {
namespace {

class WebhookSink final : public MessageSink {
 public:
  using MessageSink::MessageSink;

 private:
  void send(std::span<const RecordVersion> changes, const std::stop_token& stop) override {
    post("changes", changes, stop);
  }

  void announce(std::string_view event, const std::stop_token& stop) override { post(event, {}, stop); }

  /// The time is inside what is signed, so that a receiver can refuse a replay.
  void post(std::string_view event, std::span<const RecordVersion> changes,
            const std::stop_token& stop) const {
    const std::string body =
        JsonObject()
            .text("event", event)
            .number("sent_at", system_now().time_since_epoch().count())
            .list("changes", changes, [](const RecordVersion& change) { return to_json(change); })
            .str();
    Curl curl(options_.url, "http,https", stop);
    curl.set(CURLOPT_POSTFIELDS, body.data());
    curl.set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
    curl.set(CURLOPT_TIMEOUT, options_.timeout.count());
    curl.set(
        CURLOPT_WRITEFUNCTION, +[](char*, std::size_t, std::size_t size, void*) { return size; });
    curl.set_text(CURLOPT_CAINFO, options_.ca_file);
    curl.add_to_list(CURLOPT_HTTPHEADER, "Content-Type: application/json");
    curl.add_to_list(CURLOPT_HTTPHEADER, "Expect:");
    curl.add_to_list(CURLOPT_HTTPHEADER,
                     "X-Pricefeed-Signature: sha256=" + hmac_sha256(options_.secret, body));
    const CURLcode code = curl.perform();
    if (const long status = curl.info<long>(CURLINFO_RESPONSE_CODE); code != CURLE_OK || status / 100 != 2) {
      throw WordedError("{}: {}", Url::parse(options_.url).value().host,
                        code != CURLE_OK ? curl_easy_strerror(code) : fmt::format("HTTP {}", status));
    }
  }
};

}  // namespace

std::unique_ptr<Sink> make_webhook_sink(const SinkOptions& options) {
  return std::make_unique<WebhookSink>(options);
}

}  // namespace pricefeed
