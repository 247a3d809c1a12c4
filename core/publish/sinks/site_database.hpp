#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>

#include "model/match.hpp"
#include "model/version.hpp"
#include "settings/sink_settings.hpp"

namespace pricefeed {

/// A database of the site's own, with the same views as ours. Several installations, called servers, may
/// write to it.
///
/// All calls from `begin` to `commit` are one transaction. Failures are std::runtime_errors, after which the
/// connection is of no more use.
class SiteDatabase {
 public:
  struct Shop {
    std::string server;
    bool is_released = false;  ///< Its server has no settings for it, so another may take it over.
    std::string name;
    std::int64_t usable_offers = 0;
    Time confirmed_at;
    Time expires_at;
    Time history_from;
    bool is_left_over = false;  ///< Its server's own database does not know these offers.

    bool operator==(const Shop&) const = default;
  };

  /// What the last commit of this server has left.
  struct State {
    std::string cursor;
    std::int64_t installation = 0;
    std::map<std::string, Shop> shops;  ///< Of all servers.
  };

  struct Offer {
    std::string_view shop;
    const Version& version;
    Match match;     ///< A removed offer has its last product, for its history.
    Prices offline;  ///< The prices at which it is withheld or blocked.
    std::optional<Time> lingers_until;
    std::array<Money, 3> prior_prices;  ///< Before its sale, during it, and after it; 0 for none.
    std::string_view spans;             ///< JSON, as in the view `private_price_spans`.
  };

  /// What the database has of an offer already.
  enum class Known : std::uint8_t {
    nothing,  ///< Its shop has been cleared in this transaction.
    maybe,
    texts,  ///< It has the offer with the same texts, which the version may lack.
  };

  virtual ~SiteDatabase() = default;

  /// Takes over the shops that this installation has sent under another name, with a cursor that starts so.
  virtual void adopt_former_names(std::int64_t installation, const std::string& cursor_start) = 0;

  virtual State begin() = 0;

  /// Stores a shop as this server's. `before` is as `begin` gave it, and it is a failure if another server
  /// has changed that since.
  virtual void put_shop(const std::string& id, const Shop& shop, const Shop* before) = 0;

  /// Deletes a shop's offers. If they were another server's, their daily prices stay, unless the shop
  /// `brings_history` along.
  virtual void clear_shop(const std::string& id, const Shop* before, bool brings_history) = 0;
  virtual void delete_shop(const std::string& id) = 0;

  virtual void put_offer(const Offer& offer, Known known) = 0;
  /// The calls of a transaction for one offer replace all that this server has sent of its former articles.
  virtual void put_old_prices(std::string_view shop, std::string_view id, std::string_view product,
                              std::string_view days) = 0;
  virtual void put_product(const Version& product, std::string_view family) = 0;
  /// Deletes the moves that this server has sent.
  virtual void clear_moves() = 0;

  /// An empty `moved_to` takes the move back.
  virtual void put_move(std::string_view product, std::string_view moved_to) = 0;

  virtual void commit(const std::string& cursor, std::int64_t installation) = 0;

  /// Refreshes some of the summaries, which only keep the views quick. Returns whether more are stale.
  virtual bool refresh_summaries() = 0;
};

/// Connects, and creates or migrates the tables. It fails while another installation is connected under that
/// server's name.
std::unique_ptr<SiteDatabase> connect_to_postgresql(const SinkOptions& options, const std::string& server,
                                                    const std::stop_token& stop);

}  // namespace pricefeed
