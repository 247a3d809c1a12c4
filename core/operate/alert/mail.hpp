#pragma once

#include <stdexcept>
#include <stop_token>
#include <string>
#include <vector>

#include "settings/site_settings.hpp"

namespace pricefeed {

struct Letter {
  std::string subject;  ///< Made of shop ids and our own words, never of a feed's text.
  std::string body;
};

struct Mail {
  std::string id;
  std::string text;  ///< Headers and body, ready to send.
};

/// `threads` are the ids of the mails that it follows up.
Mail compose_mail(const Letter& letter, const std::vector<std::string>& to,
                  const std::vector<std::string>& threads, const AlertOptions& options, Time now);

/// The server is there, and will not take this particular mail.
class MailRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws std::runtime_error.
void send_mail(std::string_view text, const std::vector<std::string>& to, const AlertOptions& options,
               const std::stop_token& stop);

}  // namespace pricefeed
