#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/codes.hpp"
#include "model/time.hpp"
#include "store/keys.hpp"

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
struct Parcel {
  std::int64_t id = 0;
  Channel channel = Channel::mail;
  std::string label;                    ///< A mail's id, or the shop that a hook is called for.
  std::vector<std::string> recipients;  ///< None for the operator's.
  std::string content;
  Time created_at;
};

class Alerts {
 public:
  explicit Alerts(Database& database) : database_(database) {}

  std::vector<Alert> open();
  std::optional<Time> last_digest();
  void save(const std::vector<Alert>& open, std::optional<Time> last_digest);

  /// The oldest first.
  std::vector<Parcel> outbox(Channel channel);
  std::int64_t add_parcel(const Parcel& parcel);
  void remove_parcel(std::int64_t id);

 private:
  Database& database_;
};

}  // namespace pricefeed
