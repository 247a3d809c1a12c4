#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/time/time.hpp"
#include "model/codes.hpp"
#include "store/queries.hpp"

namespace pricefeed {

/// A trouble that the operator has been told of.
struct Alert {
  std::string shop;  ///< Empty for the installation.
  Code code = Code::internal_error;
  std::string message;
  Time opened_at;
  std::string thread;  ///< The ids of the mails to the operator and to the shop, if there were any.
  std::string shop_thread;
};

enum class Channel : std::uint8_t { mail = 0, hook = 1 };

/// A mail, or a hook's input, that waits to be delivered.
struct OutboxEntry {
  std::int64_t id = 0;
  Channel channel = Channel::mail;
  std::string label;                    ///< A mail's id, or the shop that a hook is called for.
  std::vector<std::string> recipients;  ///< None for the operator's.
  std::string content;
  Time created_at;
};

class Alerts : Queries {
 public:
  using Queries::Queries;

  std::vector<Alert> open();

  /// Those of a shop, or with an empty id those of the installation.
  std::vector<Alert> open_for(std::string_view shop);
  std::optional<Time> last_digest();
  void save(const std::vector<Alert>& open, std::optional<Time> last_digest);

  /// The oldest first.
  std::vector<OutboxEntry> outbox(Channel channel);
  std::int64_t add_to_outbox(const OutboxEntry& entry);
  void remove_from_outbox(std::int64_t id);
};

}  // namespace pricefeed
