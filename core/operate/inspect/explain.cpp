#include "operate/inspect/explain.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/text/wording.hpp"
#include "import/place/place.hpp"
#include "import/stages/supplements.hpp"
#include "model/gtin.hpp"
#include "operate/inspect/match_words.hpp"
#include "operate/inspect/offer_lookup.hpp"
#include "operate/inspect/override_words.hpp"
#include "operate/inspect/suspects.hpp"
#include "operate/inspect/why_unmatched.hpp"
#include "store/state_folder.hpp"

namespace pricefeed {
namespace {

using Status = Mapped::Status;

std::string price_of(const Offer& offer, Time now) {
  return fmt::format("{} {}", to_string(as_published(offer, now).price), offer.currency);
}

/// Why a record gives no offer.
Finding why_unusable(const SourceRecord& record, Asker asker) {
  if (record.status == Status::outranked) {
    return {"filtered", fmt::format("The record at {} is passed over, because another has this id in the "
                                    "shop's currency, or for fewer pieces.",
                                    record.place())};
  }
  if (record.status == Status::filtered) {
    return {"filtered", fmt::format("Its record at {} is filtered out: it does not meet {}.", record.place(),
                                    asker == Asker::site ? record.filter : "a condition of the site's")};
  }
  const auto& [code, value] = record.faults.back();
  const std::string quoted = fmt::format("\"{}\"", printable(value));
  const std::string why =
      code == Code::no_id            ? "it has no usable id"
      : code == Code::no_price       ? "its price is empty or zero"
      : code == Code::bad_price      ? fmt::format("its price {} cannot be read", quoted)
      : code == Code::down_payment   ? fmt::format("its price {} is only a down payment", quoted)
      : code == Code::outside_period ? "its start date has not come, or its end date has passed"
                                     : fmt::format("{} cannot be used", quoted);
  return {"skipped", fmt::format("Its record at {} is skipped, because {}.", record.place(), why)};
}

/// The record that an import takes, else the first.
const SourceRecord* decisive(const std::vector<SourceRecord>& records, const std::string& id) {
  const SourceRecord* found = nullptr;
  for (const SourceRecord& record : records) {
    if (record.offer.id == id &&
        (found == nullptr || (found->status != Status::usable && record.status == Status::usable))) {
      found = &record;
    }
  }
  return found;
}

/// All that is known of the shop, from which each offer's findings are drawn.
struct ShopFacts {
  Store& store;
  const Settings& settings;
  const Question& question;
  ShopStatus status;
  cctz::time_zone zone;
  Time now;
  bool has_read_files = false;  ///< That also takes the shop's settings.

  GuardOptions guards{};
  std::vector<SourceRecord> accepted{};
  std::vector<SourceRecord> waiting{};  ///< In the held or rejected file.
};

class Explainer {
 public:
  Explainer(const ShopFacts& known, const std::string& id)
      : known_(known),
        feed_(known.status.feed),
        history_(history_of(known.store, feed_.key, id)),
        suspect_(suspect_of(known.store, feed_, id, known.now)),
        sent_(decisive(known.accepted, id)),
        waiting_(decisive(known.waiting, id)),
        result_{id} {}

  Explanation explain() && {
    result_.head = known_.store.records().head(feed_.key, result_.id);
    result_.overrides = known_.store.overrides().recent(feed_.key, result_.id, 100);
    for (Override& entry : result_.overrides) {
      entry.by = is_for_shop() ? Signature{"the site's operator"} : entry.by;
    }
    const auto kept = std::find_if(history_.rbegin(), history_.rend(),
                                   [](const auto& past) { return !past.version.deleted; });
    if (kept != history_.rend()) {
      result_.stored = *kept;
    }
    if (is_live()) {
      result_.match = match_in_words(known_.store, feed_.key, *result_.head, result_.stored->version.offer);
      if (const std::string why = is_for_shop() ? ""
                                                : why_unmatched(known_.store, known_.settings, *result_.head,
                                                                result_.stored->version.offer);
          !why.empty()) {
        result_.match += " " + why;
      }
    }
    if (const SourceRecord* record = sent_ != nullptr ? sent_ : waiting_) {
      result_.record = *record;
      result_.record_file = sent_ != nullptr     ? (is_rolled_back() ? "rolled-back" : "accepted")
                            : known_.status.held ? "held"
                                                 : "rejected";
    }
    find_obstacles();

    if (result_.online) {
      find_online();
    }
    if (known_.has_read_files) {
      find_pending();
    }
    find_shop_state();
    return std::move(result_);
  }

 private:
  bool is_for_shop() const { return known_.question.asker == Asker::shop; }
  bool is_live() const { return !history_.empty() && !history_.back().version.deleted; }
  bool is_rolled_back() const {
    const auto entry = std::ranges::find(result_.overrides, Action::rollback, &Override::action);
    return entry != result_.overrides.end() && entry->time >= feed_.changed_at &&
           entry->time >= feed_.confirmed_at;
  }
  Finding unusable(const SourceRecord& record) const { return why_unusable(record, known_.question.asker); }
  std::string when(Time time) const { return local_text(time, known_.zone); }
  std::string on_offer(std::string_view command) const {
    return fmt::format("{} {} {}", command, known_.status.shop, shell_word(printable(result_.id, 1000)));
  }

  void add(std::string code, std::string message, std::string command = "") {
    result_.findings.push_back(
        {std::move(code), std::move(message), is_for_shop() ? "" : std::move(command)});
  }

  /// "run 17 on 2027-03-01 09:05", and who made it if it was no ordinary import.
  std::string run_of(const PastVersion& past) const {
    const auto entry = std::ranges::find(result_.overrides, past.commit.run, &Override::run);
    return fmt::format("run {} on {}{}", past.commit.run, when(past.commit.time),
                       entry == result_.overrides.end()
                           ? ""
                           : fmt::format(" ({} by {})", name_of(entry->action), printable(entry->by.who)));
  }

  std::string hold_in_words() const {
    const auto& [version, commit, changes] = history_.back();
    if (!any(version.hold.absurd)) {
      return fmt::format(
          "It is withheld since {}. {} It returns when the shop mends it, or another "
          "shop's price comes near.",
          when(suspect_->since), suspect_->in_words());
    }
    const std::string from = to_string(version.hold.last_published);
    const std::string cause = suspect_->cause.words.empty() ? "" : " " + suspect_->cause.words;
    if (version.hold.absurd == Prices::both) {
      return fmt::format(
          "Its price is withheld since {}: it {} from {} to {}.{} It returns when the shop mends it.",
          run_of(history_.back()), version.offer.price < version.hold.last_published ? "fell" : "rose", from,
          to_string(version.offer.price), cause);
    }
    return fmt::format(
        "Its sale price is withheld since {}: {} is too far below {}.{} So the offer is offline during that "
        "sale.",
        run_of(history_.back()), to_string(version.offer.sale->price), from, cause);
  }

  void find_obstacles() {
    const Standing head = result_.head.value_or(Head{});
    const Terms terms = history_.empty() ? Terms{} : Terms::of(history_.back().version.offer);
    const auto is_offline_as = [&](OfflineReason reason) {
      return head.is_offline_as(reason, terms, feed_.expires_at(), known_.now);
    };
    result_.online = !head.offline_reason(terms, feed_.expires_at(), known_.now);
    if (known_.store.overrides().is_blocked(feed_.key, result_.id)) {  // A block outlasts its offer.
      const auto entry = std::ranges::find(result_.overrides, Action::block, &Override::action);
      add("blocked",
          fmt::format("It was blocked {}.",
                      entry != result_.overrides.end() ? signed_on(*entry, known_.zone) : "long ago"),
          on_offer("unblock"));
    }

    if (sent_ != nullptr && sent_->status != Status::usable &&
        (!is_live() || is_offline_as(OfflineReason::price_unreadable))) {
      result_.findings.push_back(unusable(*sent_));
    }
    if (!is_live()) {
      if (!history_.empty()) {
        add("removed", fmt::format("It was removed in {}{}.", run_of(history_.back()),
                                   sent_ == nullptr && known_.has_read_files && !known_.status.is_pushed
                                       ? ", and the last accepted feed does not have it"
                                       : ""));
      }
      return;
    }
    if (is_offline_as(OfflineReason::price_unreadable)) {
      add("grace_over",
          fmt::format("Its last readable price stayed online until {}.", when(*result_.head->lingers_until)));
    }
    if (is_offline_as(OfflineReason::withheld)) {
      add("withheld", hold_in_words(), on_offer("unblock"));
    }
    if (is_offline_as(OfflineReason::expired)) {
      add("expired",
          fmt::format("All the shop's offers went offline on {}: no import has confirmed them since {}.",
                      when(*known_.status.expires_at()), when(*feed_.confirmed_at)));
    }
  }

  /// An offer can return without a new version, as when another shop's price comes near.
  std::string remark_on_time_offline() const {
    const std::vector<Span> seen = seen_prices(known_.store, feed_, result_.id, known_.now);
    const Time published = history_.back().commit.time;
    const Span before = seen.size() > 1 ? seen[seen.size() - 2] : Span{published};
    return !seen.empty() && seen.back().since > published && !before.is_online()
               ? fmt::format(" It was offline from {} until {}.", when(before.since), when(seen.back().since))
               : "";
  }

  void find_online() {
    const Offer& offer = history_.back().version.offer;
    add("online", fmt::format("It is online at {}, as published in {}, and last confirmed on {}.",
                              price_of(offer, known_.now), run_of(history_.back()),
                              when(feed_.confirmed_at.value_or(known_.now))));
    result_.findings.back().message += remark_on_time_offline();
    if (const auto until = result_.head->lingers_until) {
      add("lingering",
          fmt::format("That is its last readable price, which stays until {}. {}", when(*until),
                      sent_ != nullptr && sent_->status != Status::usable ? unusable(*sent_).message : ""));
    }
    if (const auto& sale = offer.sale; sale && (sale->start || sale->end)) {
      const bool is_over = sale->end.value_or(never) <= known_.now;
      const bool is_ahead = sale->start > known_.now;
      add("sale", fmt::format("Its sale price of {} {}.", to_string(sale->price),
                              is_over     ? "ended on " + when(*sale->end)
                              : is_ahead  ? "starts on " + when(*sale->start)
                              : sale->end ? "holds until " + when(*sale->end)
                                          : "has no end"));
    }
    if (suspect_ && suspect_->is_withheld) {
      add(suspect_->is_for_sale ? "sale_withheld" : "withheld_after_sale", hold_in_words(),
          on_offer("unblock"));
    } else if (suspect_) {
      add("suspect", "It is suspect: " + suspect_->in_words(), on_offer("block"));
    }
    if (sent_ != nullptr && !sent_->supplemented_by.empty()) {
      add("supplement",
          fmt::format("The values at {} take the place of the main feed's.", sent_->supplemented_by));
    }
    if (result_.head->product.empty()) {
      add("unmatched", "It is on no product's page. " + result_.match);
    }
    for (const SourceRecord& other : known_.accepted) {
      if (other.offer.id == result_.id && &other != sent_ && other.status == Status::usable) {
        add("duplicate",
            fmt::format("The record at {}, at {}, has the same id and is skipped; the one at {} counts.",
                        other.place(), price_of(other.offer, known_.now), sent_->place()));
      }
    }
  }

  std::string remark_on_waiting() const {
    if (waiting_ == nullptr || waiting_->status != Status::usable) {
      return waiting_ != nullptr ? " " + unusable(*waiting_).message : "";
    }
    if (std::ranges::count(known_.status.held->reasons, Code::price_jump, &Reason::code) > 0) {
      return "";  // An approval of that guard publishes the jumps.
    }
    const Head head = result_.head.value_or(Head{});
    Placements trial{feed_.key, known_.now};
    Placement& offer = trial.add(head);
    offer.was = result_.head ? offer.was : Presence::absent;
    offer.terms = Terms::of(waiting_->offer);
    offer.is_removed = false;
    offer.has_new_version = offer.is_repriced = true;
    place(known_.store, trial, {.guards = &known_.guards});
    return any(offer.offline.absurd())
               ? fmt::format(" {} so far from {} that it will be withheld, unless many prices move so.",
                             offer.offline.absurd() == Prices::sale ? "Its sale price is" : "That is",
                             to_string(trial.holds.at(head.record).last_published))
               : "";
  }

  void find_pending() {
    const std::optional<Report>& held = known_.status.held;
    const bool is_offered = waiting_ != nullptr && waiting_->status == Status::usable;
    if (held &&
        (is_offered ? !is_live() || digest_of(waiting_->offer) != digest_of(history_.back().version.offer)
                    : is_live())) {
      add("held",
          fmt::format("{} in run {}, which is held. {}{}",
                      is_offered ? "It waits at " + price_of(waiting_->offer, known_.now)
                      : waiting_ != nullptr && waiting_->status == Status::unreadable_price
                          ? "It has no readable price"
                          : std::string("It would be removed"),
                      *held->run, info_of(held->reasons.front().code).meaning, remark_on_waiting()),
          fmt::format("approve {} --run {}", known_.status.shop, *held->run));
    } else if (waiting_ != nullptr && !is_offered && sent_ == nullptr) {
      result_.findings.push_back(unusable(*waiting_));
    }
  }

  const char* why_unknown() const {
    if (sent_ != nullptr) {
      return "Its record is usable under the shop's present settings, which no import has applied yet.";
    }
    if (known_.status.is_pushed) {
      return "No offer with this id or GTIN is stored. If one was pushed, the answer to that push says why "
             "it was skipped.";
    }
    return feed_.accepted ? "No offer with this id or GTIN is stored, or is in the shop's last accepted feed."
                          : "No feed of this shop has been accepted yet.";
  }

  void find_shop_state() {
    const ShopStatus& status = known_.status;
    if (result_.findings.empty() && waiting_ == nullptr && known_.question.reads_files) {
      add("unknown", why_unknown());
    }
    if (status.last && !status.last->reasons.empty() && status.last->outcome != Outcome::held) {
      add(std::string(name_of(status.last->outcome)),
          fmt::format("The shop's last import, run {}, {}: {}", *status.last->run,
                      status.last->outcome == Outcome::failed ? "failed" : "was rejected",
                      is_for_shop() ? told_to_shop(status.last->reasons.front())
                                    : status.last->reasons.front().message()));
    }
    if (feed_.paused) {
      const auto entry = std::ranges::find_if(result_.overrides, [](const Override& one) {
        return one.action == Action::pause || one.action == Action::rollback;
      });
      add("paused",
          fmt::format("The shop is not imported: it was paused{}.",
                      entry == result_.overrides.end()
                          ? ""
                          : (entry->action == Action::pause ? " " : " with a rollback ") +
                                signed_on(*entry, known_.zone)),
          "resume " + status.shop);
    }
    if (status.state == ShopStatus::State::no_file || status.state == ShopStatus::State::invalid) {
      add("no_settings", status.settings_error.empty() ? "The shop is not imported: it has no settings file."
                         : is_for_shop()               ? told_to_shop({Code::settings_invalid, ""})
                                                       : status.settings_error);
    }
  }

  const ShopFacts& known_;
  const FeedState& feed_;
  std::vector<PastVersion> history_;
  std::optional<Suspect> suspect_;
  const SourceRecord* sent_;
  const SourceRecord* waiting_;
  Explanation result_;
};

}  // namespace

std::vector<Explanation> explain(Store& store, const Settings& settings, const Question& question, Time now) {
  const std::string& shop = question.shop;
  const std::string& id_or_gtin = question.id_or_gtin;
  ShopFacts known{store, settings, question, status_of(store, settings, shop, now), settings.site.zone(),
                  now};
  const Transaction snapshot = store.snapshot();
  const FeedState& feed = known.status.feed;
  std::vector<std::string> ids = offers_named(store, feed, id_or_gtin);
  const auto parsed = Gtin::parse(id_or_gtin);
  const std::int64_t gtin = parsed && ids != std::vector{id_or_gtin} ? parsed->number() : 0;
  std::ranges::move(other_sellers_of(store, feed, id_or_gtin), std::back_inserter(ids));
  if (const ShopPointer own = settings.find(shop); own && question.reads_files) {
    known.guards = own->guards;
    known.has_read_files = true;
    std::vector<std::string> wanted = ids;
    wanted.emplace_back(trim(id_or_gtin));
    const auto verdict = store.feeds().verdict(feed.key);
    const auto find_in = [&](const auto& kept) {
      // A file in which every record gave an offer has one record for each, so the search can end early.
      const bool is_one_to_one = verdict && verdict->checksum == kept.checksum && gtin == 0 && !ids.empty() &&
                                 is_accepted(verdict->report.outcome) &&
                                 verdict->report.counts.skipped + verdict->report.counts.filtered == 0;
      const auto file = store.folder().open_kept(shop, kept.checksum);
      return file ? find_in_file({store, *own, *file, kept.charset, overlays_for(store, *own, kept.checksum)},
                                 {wanted, gtin, question.title, is_one_to_one ? ids.size() : SIZE_MAX})
                  : std::vector<SourceRecord>();
    };
    if (feed.accepted) {
      known.accepted = find_in(*feed.accepted);
    }
    if (verdict && !is_accepted(verdict->report.outcome)) {
      known.waiting = find_in(*verdict);
    }
  }
  for (const auto* records : {&known.accepted, &known.waiting}) {
    for (const SourceRecord& record : *records) {
      if (std::ranges::count(ids, record.offer.id) == 0) {
        ids.push_back(record.offer.id);
      }
    }
  }
  std::vector<Explanation> explanations;
  for (const std::string& id : ids.empty() ? std::vector{id_or_gtin} : ids) {
    explanations.push_back(Explainer(known, id).explain());
  }
  return explanations;
}

}  // namespace pricefeed
