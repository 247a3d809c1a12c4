#include "operate/alert/mail.hpp"

#include <array>
#include <random>

#include <unistd.h>

#include "base/net/address.hpp"
#include "base/net/curl.hpp"
#include "base/net/url.hpp"
#include "base/text/text.hpp"
#include "base/text/wording.hpp"

namespace pricefeed {
namespace {

std::string sender(const AlertOptions& options) {
  std::array<char, 256> host{};
  ::gethostname(host.data(), host.size() - 1);
  return options.from.empty() ? fmt::format("pricefeed@{}", host.data()) : options.from;
}

/// Whatever the text holds, no line of the result is long, is not ASCII, or could end the mail.
std::string quoted_printable(std::string_view text) {
  std::string encoded;
  std::size_t line_start = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '\n' || encoded.size() - line_start > 72) {
      encoded += byte == '\n' ? "\r\n" : "=\r\n";
      line_start = encoded.size();
    }
    const bool ends_line = at + 1 == text.size() || text[at + 1] == '\n';
    if (byte != '\n') {
      const bool plain = byte > ' ' ? byte <= '~' && byte != '=' : byte == ' ' && !ends_line;
      encoded += plain ? std::string(1, text[at]) : fmt::format("={:02X}", byte);
    }
  }
  return encoded;
}

/// Text for a header. Beyond ASCII it is written in the encoded words of RFC 2047, each of whole characters.
std::string header_text(std::string_view untrusted) {
  std::string text = printable(untrusted, 200);
  if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; }) &&
      text.find("=?") == std::string::npos) {
    return text;
  }
  const auto encoded = [](char c) {
    return is_letter(c) || is_digit(c) ? std::string(1, c)
                                       : fmt::format("={:02X}", static_cast<unsigned char>(c));
  };
  std::vector<std::string> words;
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view piece = shortened(rest, 18);
    rest.remove_prefix(piece.size());
    words.push_back("=?utf-8?Q?" + joined(piece, "", encoded) + "?=");
  }
  return joined(words, "\r\n ", std::identity());
}

/// A password, or a shop's trouble, does not cross a network in the clear unless the operator says so.
bool requires_starttls(const AlertOptions& options) {
  const std::string host = Url::parse(options.smtp).value().host;
  const bool is_local =
      host == "localhost" || host == "::1" || (Address::parse(host) && host.starts_with("127."));
  return options.starttls == "auto" ? !is_local || !options.username.empty() : options.starttls == "required";
}

}  // namespace

Mail compose_mail(const Letter& letter, const std::vector<std::string>& to,
                  const std::vector<std::string>& threads, const AlertOptions& options, Time now) {
  const std::string from = sender(options);
  std::random_device random;
  Mail mail{fmt::format("<{}.{:08x}{:08x}{}>", now.time_since_epoch().count(), random(), random(),
                        from.substr(from.find('@'))),
            ""};
  const auto add = [&](std::string_view name, std::string_view value) {
    mail.text += fmt::format("{}: {}\r\n", name, value);
  };
  add("From", fmt::format("pricefeed <{}>", from));
  add("To", fmt::format("{}", fmt::join(to, ",\r\n ")));
  add("Subject", header_text(letter.subject));
  add("Date", cctz::format("%a, %d %b %Y %H:%M:%S +0000", now, cctz::utc_time_zone()));
  add("Message-ID", mail.id);
  if (!threads.empty()) {
    add("In-Reply-To", threads.back());
    add("References", fmt::format("{}", fmt::join(threads, "\r\n ")));
  }
  add("Auto-Submitted", "auto-generated");
  add("MIME-Version", "1.0");
  add("Content-Type", "text/plain; charset=utf-8");
  add("Content-Transfer-Encoding", "quoted-printable");
  mail.text += "\r\n" + quoted_printable(letter.body);
  return mail;
}

void send_mail(std::string_view text, const std::vector<std::string>& to, const AlertOptions& options,
               const std::stop_token& stop) {
  Curl curl(options.smtp, "smtp,smtps", stop);
  curl.set(CURLOPT_CONNECTTIMEOUT, 20L);
  curl.set(CURLOPT_TIMEOUT, 120L);
  curl.set(CURLOPT_USE_SSL, static_cast<long>(requires_starttls(options) ? CURLUSESSL_ALL : CURLUSESSL_NONE));
  curl.set_text(CURLOPT_CAINFO, options.ca_file);
  curl.set_text(CURLOPT_USERNAME, options.username);
  curl.set_text(CURLOPT_PASSWORD, options.password);
  curl.set_text(CURLOPT_MAIL_FROM, "<" + sender(options) + ">");
  for (const std::string& recipient : to) {
    curl.add_to_list(CURLOPT_MAIL_RCPT, "<" + recipient + ">");
  }
  curl.set(CURLOPT_UPLOAD, 1L);
  curl.set(CURLOPT_READDATA, &text);
  curl.set(
      CURLOPT_READFUNCTION, +[](char* buffer, std::size_t, std::size_t size, void* data) {
        auto& rest = *static_cast<std::string_view*>(data);
        const std::size_t copied = rest.copy(buffer, size);
        rest.remove_prefix(copied);
        return copied;
      });
  if (const CURLcode code = curl.perform(); code != CURLE_OK) {
    const std::string detail = code == CURLE_WEIRD_SERVER_REPLY
                                   ? fmt::format("it answered {}", curl.info<long>(CURLINFO_RESPONSE_CODE))
                               : curl.detail().empty() ? curl_easy_strerror(code)
                                                       : curl.detail();
    const std::string message =
        fmt::format("{} did not take the mail to {}: {}", Url::parse(options.smtp).value().host,
                    fmt::join(to, ", "), detail);
    const bool about_this_mail = detail.starts_with("RCPT failed") || detail.starts_with("DATA failed") ||
                                 (code == CURLE_WEIRD_SERVER_REPLY && text.empty());
    about_this_mail ? throw MailRefused(message) : throw std::runtime_error(message);
  }
}

}  // namespace pricefeed
