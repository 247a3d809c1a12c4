#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "operate/alert/alert_wording.hpp"
#include "operate/alert/shop_health.hpp"
#include "store/delivery/alerts.hpp"

namespace pricefeed {

/// Decides when an alert opens and closes, and who is told. It works from the shops' stored state, so that
/// trouble which began while the daemon was down is noticed all the same.
class AlertTracker {
 public:
  using Post = std::function<void(OutboxEntry)>;

  AlertTracker(Store& store, Post post);

  /// Replaces what is known of that shop.
  void review(const ShopHealth& health);

  /// Closes the alerts of all other shops, whose settings and state are both gone.
  void forget_all_but(const std::vector<ShopHealth>& shops);

  /// The shops that a mail is about to go out for. They are reviewed once more, since one may have been
  /// snoozed.
  std::set<std::string> shops_with_news(Time now) const;

  /// Sends what has opened and closed, once the news has stopped coming in, and the digest when it is due.
  /// `busy` says that imports are under way.
  void tell(const AlertOptions& options, const AlertWording& wording, const cctz::time_zone& zone, Time now,
            bool busy);

  std::size_t open_alerts() const { return open_.size(); }

 private:
  struct Mailing;

  bool is_open(const std::string& shop, Code code) const;
  std::vector<const ShopHealth*> newly_failing() const;
  void follow_outage(Time now);
  std::vector<ShopHealth> to_open(Time now) const;
  std::vector<ShopHealth> to_close(Time now) const;
  std::vector<ShopHealth> for_digest(Time due, Time now) const;
  WithheldList withheld_of(const ShopHealth& health, std::size_t examples, Time now) const;
  std::vector<WithheldList> withheld_for_digest(Time now) const;
  void tell_shops_of_withheld(Mailing& mailing);
  bool is_throttled(Time now) const;
  bool has_gathered(std::size_t news, Time now, bool busy);
  void open(const std::vector<ShopHealth>& shops, Mailing& mailing);
  void close(const std::vector<ShopHealth>& shops, Mailing& mailing);
  void save_and_post(std::vector<OutboxEntry> entries);

  Store& store_;
  Post post_;
  std::vector<Alert> open_;
  std::optional<Time> last_digest_;
  bool unsaved_ = false;
  std::map<std::string, Time> told_of_withheld_;  ///< The shops that were mailed, until that is saved.
  std::map<std::string, ShopHealth> health_;

  /// Troubles that no one has been told of. One that has passed meanwhile is still told.
  std::map<std::string, ShopHealth> untold_;

  std::optional<Time> downloads_wait_until_;
  std::size_t news_ = 0;
  Time first_news_{};
  Time latest_news_{};
  std::deque<Time> recent_mailings_;
};

}  // namespace pricefeed
